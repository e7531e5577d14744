package featurex

import (
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/chirpline/chirpline/dsp"
)

func TestSpectrogramsFollowTheirDocumentedFormula(t *testing.T) {
	const size, hop, margin, bins = 16, 5, 3, 9
	rng, samples := newRandom(6, 6), make([]float32, 52)
	for i := range samples {
		samples[i] = float32(rng.NormFloat64())
	}
	var power []float64
	for start := -margin * hop; start < len(samples); start += hop {
		for bin := range bins {
			var total complex128
			for n := max(0, -start); n < min(size, len(samples)-start); n++ {
				hamming := 0.54 - 0.46*math.Cos(2*math.Pi*float64(n)/(size-1))
				total += cmplx.Rect(hamming*float64(samples[start+n]), -2*math.Pi*float64(bin*n)/size)
			}
			power = append(power, math.Pow(cmplx.Abs(total), 2))
		}
	}
	for scale, compress := range map[string]func(float64) float64{
		Power: func(p float64) float64 { return p },
		Log:   func(p float64) float64 { return math.Log1p(1e4 * p) },
	} {
		a := Analysis{dsp.Spectrogram{Window: dsp.Hamming, Size: size, Hop: hop, Rate: 1}, scale}
		got := must(a.Whole(t.Context(), Clip(samples, 1))).Data
		if len(got) != len(power) {
			t.Fatalf("%s: %d columns, want %d", scale, len(got)/bins, len(power)/bins)
		}
		for i, p := range power {
			if want := compress(p / slices.Max(power)); math.Abs(float64(got[i])-want) > 1e-4 {
				t.Fatalf("%s: column %d, row %d is %g, want %g", scale, i/bins, i%bins, got[i], want)
			}
		}
	}
}

func TestOnlyApplyingADictionaryBlamesItsRate(t *testing.T) {
	a, r := Analysis{dsp.Spectrogram{Window: dsp.Hamming, Size: 16, Hop: 4, Rate: 1}, Power}, Clip(make([]float32, 64), 8000)
	if _, err := a.Whole(t.Context(), r); !errors.Is(err, dsp.ErrRates) || strings.Contains(err.Error(), "dictionary") {
		t.Errorf("while learning: %v", err)
	}
	if _, err := a.scan(t.Context(), r); !errors.Is(err, dsp.ErrRates) || !strings.Contains(err.Error(), "does not suit this dictionary") {
		t.Errorf("while applying: %v", err)
	}
}
