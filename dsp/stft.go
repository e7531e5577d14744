package dsp

import (
	"fmt"

	"gonum.org/v1/gonum/dsp/fourier"
)

// STFT is the complex short-time Fourier transform that InverseSTFT undoes. Its
// columns are numbered like the Spectrogram's, but the signal is padded with
// zeros and every window that touches it is included, so that the first and
// last samples are covered as well as any other. Columns therefore start below
// zero and end beyond Spectrogram.Columns.
type STFT struct {
	slider  *slider
	column  int
	samples int
}

// NewSTFT returns a transform at the start of a signal.
func NewSTFT(s Spectrogram) (*STFT, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	f := &STFT{slider: newSlider(s), column: -s.LeadingColumns()}
	f.slider.held = s.LeadingColumns() * s.Hop
	return f, nil
}

// LeadingColumns counts the windows that start before the signal and reach into it.
func (s Spectrogram) LeadingColumns() int { return (s.Size - 1) / s.Hop }

// Push takes the next samples and emits the columns that they complete. A
// spectrum is valid until emit returns.
func (f *STFT) Push(samples []float32, emit func(column int, spectrum []complex128) error) error {
	f.samples += len(samples)
	for samples = f.slider.fill(samples); f.slider.full(); samples = f.slider.fill(samples) {
		if err := f.emitColumn(emit); err != nil {
			return err
		}
	}
	return nil
}

// Flush ends the signal and emits its remaining columns.
func (f *STFT) Flush(emit func(column int, spectrum []complex128) error) error {
	for f.column*f.slider.hop < f.samples {
		clear(f.slider.samples[f.slider.held:])
		f.slider.held = len(f.slider.samples)
		if err := f.emitColumn(emit); err != nil {
			return err
		}
	}
	return nil
}

func (f *STFT) emitColumn(emit func(int, []complex128) error) error {
	f.column++
	return emit(f.column-1, f.slider.advance())
}

// InverseSTFT rebuilds a signal from the columns of an STFT by weighted
// overlap-add, the least-squares inverse of Griffin and Lim (1984). It is exact
// for unmasked columns and linear in the masks, so masks that add up to 1 give
// parts that add up to the signal.
type InverseSTFT struct {
	fft     *fourier.FFT
	dual    []float64 // the synthesis window, with the FFT's scale
	blends  []melBlend
	masked  []complex128
	segment []float64
	sum     []float64
	out     []float32
	padding int // columns still to come that start before the signal
}

// NewInverseSTFT returns an inverse that awaits the STFT's first column.
func NewInverseSTFT(s Spectrogram) (*InverseSTFT, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	dual := s.taper()
	coverage := make([]float64, s.Hop)
	for i, w := range dual {
		coverage[i%s.Hop] += w * w
	}
	for _, c := range coverage {
		if c < 1e-10 {
			return nil, fmt.Errorf("%s windows of %d samples at a hop of %d leave samples out, so the signal cannot be rebuilt: use a shorter hop",
				s.Window, s.Size, s.Hop)
		}
	}
	for i := range dual {
		dual[i] /= coverage[i%s.Hop] * float64(s.Size)
	}
	inv := &InverseSTFT{
		fft:     fourier.NewFFT(s.Size),
		dual:    dual,
		masked:  make([]complex128, s.Bins()),
		segment: make([]float64, s.Size),
		sum:     make([]float64, s.Size),
		out:     make([]float32, s.Hop),
		padding: s.LeadingColumns(),
	}
	if s.Mel > 0 {
		inv.blends = s.melBlends()
	}
	return inv, nil
}

// Push takes the next column, scaled by a mask with a gain for each of the
// Spectrogram's rows (nil for none), and returns the samples that it completes,
// valid until the next call. The last column overshoots the signal's end by
// less than a hop.
func (inv *InverseSTFT) Push(spectrum []complex128, mask []float32) []float32 {
	for bin, c := range spectrum {
		gain := inv.gain(mask, bin)
		inv.masked[bin] = complex(real(c)*gain, imag(c)*gain)
	}
	for i, x := range inv.fft.Sequence(inv.segment, inv.masked) {
		inv.sum[i] += x * inv.dual[i]
	}
	for i := range inv.out {
		inv.out[i] = float32(inv.sum[i])
	}
	clear(inv.sum[copy(inv.sum, inv.sum[len(inv.out):]):])
	if inv.padding > 0 {
		inv.padding--
		return nil
	}
	return inv.out
}

func (inv *InverseSTFT) gain(mask []float32, bin int) float64 {
	switch {
	case mask == nil:
		return 1
	case inv.blends == nil:
		return float64(mask[bin])
	}
	b := inv.blends[bin]
	return (1-b.share)*float64(mask[b.lower]) + b.share*float64(mask[b.upper])
}
