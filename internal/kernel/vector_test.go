package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return converted
}

func TestVectorsAgreeWithGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for n := range 100 {
		x, y := randomValues(t, rng, n, 0), randomValues(t, rng, n, 0)
		x64, y64 := convert[float64](x), convert[float64](y)
		product := float32(floats.Dot(x64, y64))
		requireClose(t, "dots", []float32{Dot(x, y), float32(Dot64(x64, y64))}, []float32{product, product})

		sum := convert[float32](floats.AddScaledTo(make([]float64, n), y64, 0.3, x64))
		Axpy(y, 0.3, x)
		Axpy64(y64, 0.3, x64)
		requireClose(t, "Axpy", y, sum)
		requireClose(t, "Axpy64", convert[float32](y64), sum)

		Scale(x, -2)
		floats.Scale(-2, x64)
		requireClose(t, "Scale", x, convert[float32](x64))
	}
}

func TestLevelsAreExactQuotients(t *testing.T) {
	bytes, got := make([]uint8, 259), guarded(t, 259)
	for i := range bytes {
		bytes[i] = uint8(i)
	}
	Levels(got, bytes)
	for i, b := range bytes {
		if want := float32(float64(b) / 255); got[i] != want {
			t.Fatalf("byte %d gives %v, not %v", b, got[i], want)
		}
	}
}

func TestDescentMeetsItsDefinition(t *testing.T) {
	const n = 43
	rng := rand.New(rand.NewPCG(7, 8))
	d := Descent{Decay1: 0.9, Gain1: 0.1, Decay2: 0.8, Gain2: 0.2, Rate: 0.5, Floor: 0.05}
	w, m, g := randomValues(t, rng, n, 0), randomValues(t, rng, n, 0), randomValues(t, rng, n, 0.2)
	v, want := slices.Repeat([]float32{0.01}, n), make([]float32, n)
	for i := range want {
		want[i] = w[i] - 0.5*(0.9*m[i]+0.1*g[i])/float32(math.Sqrt(float64(max(0.008+0.2*g[i]*g[i], 0.05))))
	}
	d.Apply(w, m, v, g)
	requireClose(t, "w", w, want)

	clear(g)
	for range 2000 {
		d.Apply(w, m, v, g)
	}
	if zeros := make([]float32, n); !slices.Equal(m, zeros) || !slices.Equal(v, zeros) {
		t.Fatalf("idle moments stay denormal: %v %v", m, v)
	}
}

func TestTransposeMeetsItsDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	for range 100 {
		rows, cols := []int{1 + rng.IntN(30), 64}[rng.IntN(2)], 1+rng.IntN(30) // 64 is taken in another order
		src, got, want := randomValues(t, rng, rows*cols, 0), guarded(t, rows*cols), make([]float32, rows*cols)
		for i, v := range src {
			want[i%cols*rows+i/cols] = 3*v + 1
		}
		Transpose(got, rows, src, cols, rows, cols, 3, 1)
		requireClose(t, "transpose", got, want)
	}
}
