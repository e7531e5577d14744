package dsp_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/chirpline/chirpline/dsp"
)

// golden holds what SciPy computes; see testdata/generate.py.
type golden struct {
	Signal       []float32
	Spectrograms []struct {
		Settings dsp.Spectrogram
		Power    []float32
	}
	Resamplings []struct {
		From, To float64
		Samples  []float32
	}
}

func readGolden() (g golden) {
	if err := json.Unmarshal(must(os.ReadFile("testdata/golden.json")), &g); err != nil {
		panic(err)
	}
	return g
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func noise(rng *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = 2*rng.Float32() - 1
	}
	return x
}

// pieces cuts a signal at random places, some of them the same.
func pieces(rng *rand.Rand, x []float32) (out [][]float32) {
	for len(x) > 0 {
		n := min(rng.IntN(70), len(x))
		out, x = append(out, x[:n]), x[n:]
	}
	return out
}

func expectClose(t *testing.T, what any, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%v: %d values, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("%v: value %d is %g, want %g", what, i, got[i], want[i])
		}
	}
}
