package matrix_test

import (
	"math"
	"testing"

	"github.com/chirpline/chirpline/matrix"
)

func TestFiniteAgreesWithMath(t *testing.T) {
	for _, v := range []float64{0, -1, math.MaxFloat32, -math.MaxFloat32, math.SmallestNonzeroFloat32, math.Inf(1), math.Inf(-1), math.NaN()} {
		want, m := !math.IsNaN(v) && !math.IsInf(v, 0), matrix.From(2, 2, []float32{1, -2, float32(v), 3})
		if matrix.Finite(v) != want || m.Finite() != want || !m.Slice(0, 2, 1, 2).Finite() {
			t.Errorf("%v is misjudged", v)
		}
	}
}
