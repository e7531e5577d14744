package featurex

import (
	"math"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/chirpline/chirpline/matrix"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// randomAtoms returns unit atoms in which about the given share of the values is positive.
func randomAtoms(count, size int, density float64, rng *rand.Rand) *matrix.Dense {
	atoms := matrix.New(count, size)
	for k := range count {
		for !normalise(atoms.Row(k)) {
			for i := range size {
				if rng.Float64() < density {
					atoms.Set(k, i, rng.Float32())
				}
			}
		}
	}
	return atoms
}

// exactError codes the windows, as they are, and forms the residual to find ‖X − AD‖/‖X‖.
func exactError(t testing.TB, w *windows, atoms *matrix.Dense, sparsity int) float64 {
	codes := must(must(newCoder(t.Context(), atoms, sparsity, 0)).codes(t.Context(), w.values))
	residual, left := make([]float32, atoms.Cols), make([]float64, w.len())
	for i, c := range codes {
		copy(residual, w.values[i])
		for _, term := range c.terms {
			matrix.Axpy(residual, -term.weight, atoms.Row(int(term.atom)))
		}
		left[i] = float64(w.counts[i] * matrix.Dot(residual, residual))
	}
	return w.relativeError(left)
}

func cosine(a, b []float32) float64 {
	return float64(matrix.Dot(a, b)) / math.Sqrt(float64(matrix.Dot(a, a))*float64(matrix.Dot(b, b)))
}

const testRate = 8000

// The test sounds: every class has the hum, and a whistle of its own.
var whistles = map[string][2]float64{"fall": {3400, 2400}, "rise": {1200, 2000}}

const humHertz = 400

// sweep returns a tone that swells, moves from one frequency to another, and fades.
func sweep(from, to, rate float64) []float32 {
	const seconds = 0.4
	samples := make([]float32, int(seconds*rate))
	for i := range samples {
		t := float64(i) / rate
		swell := math.Sin(math.Pi * t / seconds)
		samples[i] = float32(swell * swell * math.Sin(2*math.Pi*(from*t+(to-from)*t*t/(2*seconds))))
	}
	return samples
}

// call is a recording of a class, whose pitch varies a little with the seed.
func call(class string, seed uint64, rate float64) []float32 {
	pitch := 0.97 + 0.06*newRandom(seed, 7).Float64()
	whistle := sweep(pitch*whistles[class][0], pitch*whistles[class][1], rate)
	return addAt(whistle, 0, sweep(humHertz, humHertz, rate))
}

func calls(perClass int) map[string][]Recording {
	recordings := map[string][]Recording{}
	for class := range whistles {
		for seed := range perClass {
			recordings[class] = append(recordings[class], Clip(call(class, uint64(seed), testRate), testRate))
		}
	}
	return recordings
}

var small = Settings{Atoms: []int{16}, Iterations: 8, Windows: 2000, Seed: 1}

var trained struct {
	sync.Once
	*Dictionary
}

// callExtractor is trained on calls, once for all tests.
func callExtractor(t testing.TB) *Extractor {
	trained.Do(func() { trained.Dictionary = must(Train(t.Context(), calls(8), small, 0)) })
	return must(NewExtractor(t.Context(), trained.Dictionary, 0))
}

func silence(seconds float64) []float32 { return make([]float32, int(seconds*testRate)) }

func scaled(samples []float32, gain float32) []float32 {
	matrix.Scale(samples, gain)
	return samples
}
