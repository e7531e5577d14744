package dsp_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/chirpline/chirpline/dsp"
)

func powerOf(s dsp.Spectrogram, x []float32) []float32 { return must(dsp.NewAnalyzer(s)).Push(x).Data }

func TestSpectrogramAgreesWithSciPy(t *testing.T) {
	g := readGolden()
	for _, c := range g.Spectrograms {
		expectClose(t, c.Settings, powerOf(c.Settings, g.Signal), c.Power, 1e-6*float64(slices.Max(c.Power)))
	}
}

func TestAnalyzerIgnoresHowItsInputIsCut(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		s := dsp.Spectrogram{Window: dsp.Hann, Size: 2 + rng.IntN(60), Hop: 1 + rng.IntN(100)}
		x, analyzer := noise(rng, rng.IntN(500)), must(dsp.NewAnalyzer(s))
		analyzer.Push(noise(rng, 77))
		analyzer.Reset()
		var streamed []float32
		for _, piece := range pieces(rng, x) {
			streamed = append(streamed, analyzer.Push(piece).Data...)
		}
		expectClose(t, s, streamed, powerOf(s, x), 0)
		if last := s.Columns(len(x)) - 1; last >= 0 {
			expectClose(t, s, streamed[last*s.Rows():], powerOf(s, x[last*s.Hop:]), 0)
		}
	}
}

func TestNoMelBandIsEmpty(t *testing.T) {
	s := dsp.Spectrogram{Window: dsp.Hamming, Size: 128, Hop: 128, Mel: 65, Rate: 48000}
	impulse := make([]float32, s.Size)
	impulse[64] = 1
	if weakest := slices.Min(powerOf(s, impulse)); weakest < 0.4 {
		t.Errorf("a flat spectrum leaves %g in a band", weakest)
	}
}

func TestExtremeLevelsStayFiniteAndNormal(t *testing.T) {
	s := dsp.Spectrogram{Window: dsp.Hamming, Size: 2, Hop: 2}
	power := powerOf(s, []float32{3e38, 0, 1e-20, 0})
	expectClose(t, "power", power, []float32{math.MaxFloat32, math.MaxFloat32, 0, 0}, 0)
}

func TestLogCompress(t *testing.T) {
	power := []float32{0, (math.E - 1) / 100}
	dsp.LogCompress(power, 100)
	expectClose(t, "compressed", power, []float32{0, 1}, 1e-6)
}

func TestBadSpectrogramsAreRefused(t *testing.T) {
	for _, s := range []dsp.Spectrogram{
		{Window: "boxcar", Size: 8, Hop: 1},
		{Window: dsp.Hann, Size: 1, Hop: 1},
		{Window: dsp.Hann, Size: 8},
		{Window: dsp.Hann, Size: 8, Hop: 1, Mel: 6, Rate: 8000},
		{Window: dsp.Hann, Size: 8, Hop: 1, Mel: 2},
	} {
		if _, err := dsp.NewAnalyzer(s); err == nil {
			t.Errorf("%+v was accepted", s)
		}
	}
	for _, hop := range []int{8, 9} {
		if _, err := dsp.NewInverseSTFT(dsp.Spectrogram{Window: dsp.Hann, Size: 8, Hop: hop}); err == nil {
			t.Errorf("a hop of %d loses samples, yet it has an inverse", hop)
		}
	}
}

// transform feeds a signal to an STFT in pieces.
func transform(t *testing.T, s dsp.Spectrogram, x []float32, use func(column int, spectrum []complex128)) {
	t.Helper()
	stft := must(dsp.NewSTFT(s))
	emit := func(column int, spectrum []complex128) error { use(column, spectrum); return nil }
	for _, piece := range pieces(rand.New(rand.NewPCG(2, 2)), x) {
		if err := stft.Push(piece, emit); err != nil {
			t.Fatal(err)
		}
	}
	if err := stft.Flush(emit); err != nil {
		t.Fatal(err)
	}
}

func TestSTFTColumnsLineUpWithTheSpectrogram(t *testing.T) {
	g := readGolden()
	c := g.Spectrograms[0]
	var power []float32
	transform(t, c.Settings, g.Signal, func(column int, spectrum []complex128) {
		if column < 0 || column >= c.Settings.Columns(len(g.Signal)) {
			return
		}
		for _, z := range spectrum {
			power = append(power, float32(math.Pow(cmplx.Abs(z), 2)))
		}
	})
	expectClose(t, "power", power, c.Power, 1e-4)
}

func TestMaskedPartsAddUpToTheSignal(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for i := range 200 {
		s := dsp.Spectrogram{Window: []string{dsp.Hann, dsp.Hamming}[i%2], Size: 4 + rng.IntN(60), Rate: 8000}
		s.Hop, s.Mel = 1+rng.IntN(s.Size-1), rng.IntN(2)*rng.IntN(s.Bins())
		x := noise(rng, 1+rng.IntN(300))
		whole, one, other := must(dsp.NewInverseSTFT(s)), must(dsp.NewInverseSTFT(s)), must(dsp.NewInverseSTFT(s))
		var unmasked, sum []float32
		transform(t, s, x, func(_ int, spectrum []complex128) {
			unmasked = append(unmasked, whole.Push(spectrum, nil)...)
			mask := noise(rng, s.Rows())
			part := one.Push(spectrum, mask)
			for row := range mask {
				mask[row] = 1 - mask[row]
			}
			for n, v := range other.Push(spectrum, mask) {
				sum = append(sum, v+part[n])
			}
		})
		expectClose(t, s, unmasked[:len(x)], x, 1e-7)
		expectClose(t, s, sum[:len(x)], x, 1e-4)
	}
}

func TestMelMaskSeparatesTwoTones(t *testing.T) {
	s := dsp.Spectrogram{Window: dsp.Hann, Size: 256, Hop: 64, Mel: 20, Rate: 8000}
	low, both := tone(500, s.Rate, 2000), tone(3000, s.Rate, 2000)
	for i := range both {
		both[i] += low[i]
	}
	mask := make([]float32, s.Mel)
	for band, f := range s.Frequencies() {
		if f < 1500 {
			mask[band] = 1
		}
	}
	var part []float32
	inverse := must(dsp.NewInverseSTFT(s))
	transform(t, s, both, func(_ int, spectrum []complex128) { part = append(part, inverse.Push(spectrum, mask)...) })
	expectClose(t, "low tone", part[300:1700], low[300:1700], 1e-4)
}

func BenchmarkMelSpectrogramOfASecond(b *testing.B) {
	analyzer := must(dsp.NewAnalyzer(dsp.Spectrogram{Window: dsp.Hamming, Size: 512, Hop: 160, Mel: 40, Rate: 16000}))
	x := tone(440, 16000, 16000)
	for b.Loop() {
		analyzer.Push(x)
	}
}
