package recovery

import (
	"gonum.org/v1/gonum/mat"

	"github.com/chirpline/chirpline/matrix"
	"github.com/chirpline/chirpline/preprocess"
)

// linear is the shape of the linear estimator. Neighbouring columns add almost nothing when all
// have one sensing matrix; a cycle gets a filter and a smoother.
func (s Spec) linear() Spec {
	s.Passes = min(s.Cycle, 2)
	s.Layers, s.NonNegative = s.Passes, false
	return s
}

// startThreshold is the first value of every threshold, as a share of Spec.Deviation.
const startThreshold = 0.06

// LinearStart returns a model whose network, but for a small threshold, is the best linear estimator
// under the prior. The first layer filters, the first of each later pass smooths, and the others
// restore agreement with the measurements. noise is the measurements' noise variance in the network's units.
func LinearStart(spec Spec, sensing preprocess.Sensing, prior *Prior, noise float64) (*Model, error) {
	s, err := prior.smoother(sensing, noise)
	if err != nil {
		return nil, err
	}
	basis := matrix.Identity(spec.Size)
	m := &Model{Spec: spec, Sensing: sensing, Baseline: s.unfold(spec.linear(), basis, spec.Cycle > 1)}
	if !spec.NonNegative {
		basis = Wavelets(spec.Size)
	}
	m.Weights = s.unfold(spec, basis, true)
	fill(m.Weights.b, startThreshold*spec.Deviation)
	return m, nil
}

// unfold writes the smoother as a network whose states are coefficients in an orthonormal basis.
func (s *smoother) unfold(spec Spec, basis *matrix.Dense, recurrent bool) *Weights {
	w, inverse, n := NewWeights(spec), basis.T(), spec.Size
	setInput := func(dst []float32, gain *mat.Dense) {
		matrix.Mul(matrix.From(spec.Rows, n, dst), matrix.FromFloat64(gain), basis)
	}
	setState := func(dst []float32, m *mat.Dense) {
		matrix.Mul(square(dst, n), matrix.Product(inverse, matrix.FromFloat64(m)), basis)
	}
	copy(w.U, inverse.Data)
	for phase, alone := range s.alone {
		for layer := range spec.Layers {
			setInput(w.V(phase, layer), alone.gain)
			if layer > 0 {
				setState(w.S(phase, layer), alone.keep)
			}
		}
		if recurrent {
			setInput(w.V(phase, 0), s.filter[phase].gain)
			setState(w.W(phase, 0), times(s.predict, s.filter[phase].keep))
		}
		if spec.Passes > 1 {
			own := scaled(-1, times(s.predict, s.back[phase]))
			addDiagonal(own, 1)
			setState(w.S(phase, spec.pass(1).first), times(own, alone.keep))
			setState(w.W(phase, spec.pass(1).first), times(s.back[phase], alone.keep))
		}
	}
	return w
}
