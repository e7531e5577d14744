package preprocess

import (
	"slices"

	"github.com/chirpline/chirpline/dsp"
	"github.com/chirpline/chirpline/matrix"
)

// Spectrum is the spectrogram whose lowest size bins make a recording's frames:
// linear power under a periodic Hann window of 2·size samples.
func Spectrum(size, hop int) dsp.Spectrogram {
	return dsp.Spectrogram{Window: dsp.Hann, Size: 2 * size, Hop: hop}
}

// FittedHop is the hop at which a recording fills the fewest size×size frames
// with windows that overlap by half or more, and the number of those frames.
// Less than a window of the recording's end is left out.
func FittedHop(samples, size int) (hop, frames int) {
	travel := max(samples-2*size, 0) // of the window, from its first place to its last
	frames = ceilDiv(travel/size+1, size)
	steps := max(frames*size-1, 1)
	hop = max(travel/steps, 1)
	if travel-hop*steps >= 2*size { // rounding down adds up over many frames
		hop++
		frames = ceilDiv(travel/hop+1, size)
	}
	return hop, frames
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Recording returns the spectrogram of a signal as consecutive size×size frames,
// each scaled to peak 1, with the lowest frequency in row 0. A hop of 0 stands
// for FittedHop. Silence completes the last frame.
func Recording(samples []float32, size, hop int) ([]*matrix.Dense, error) {
	count := 0
	if hop == 0 {
		hop, count = FittedHop(len(samples), size)
	}
	spectrum := Spectrum(size, hop)
	analyzer, err := dsp.NewAnalyzer(spectrum)
	if err != nil {
		return nil, err
	}
	if count == 0 {
		count = max(ceilDiv(spectrum.Columns(len(samples)), size), 1)
	}
	if err := checkFrameCount(count, size); err != nil {
		return nil, err
	}
	frames := make([]*matrix.Dense, count)
	piece := make([]float32, (size-1)*hop+spectrum.Size)
	for i := range frames {
		clear(piece[copy(piece, samples[i*size*hop:]):])
		analyzer.Reset()
		frames[i] = analyzer.Push(piece).Slice(0, size, 0, size).T()
		rescale(frames[i].Data, 0, float64(slices.Max(frames[i].Data)))
	}
	return frames, nil
}
