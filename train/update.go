package train

import (
	"math"

	"github.com/chirpline/chirpline/matrix"
	"github.com/chirpline/chirpline/recovery"
)

// In the tuned recipe thresholds, which are few, move faster than the matrices, and the sensing,
// on which every layer depends, moves slower.
const thresholdRate, sensingRate = 3, 0.3

// update takes one optimizer step. It reports false, and changes nothing, if the gradient is not finite.
func (st *State) update(gradient []float32) bool {
	s := st.Settings
	if s.Parameters == Tied {
		recovery.ViewTied(st.Spec, st.parameters).Contract(recovery.ViewTied(st.Spec, st.tiedGradient), new(recovery.ViewWeights(st.Spec, gradient)))
		gradient = st.tiedGradient
	}
	norm := math.Sqrt(float64(matrix.Dot(gradient, gradient)))
	if !matrix.Finite(norm) {
		return false
	}
	descent, done := s.descent(st.Step, norm), 0
	apply := func(count int, share float64) {
		d := descent
		d.Rate *= float32(share)
		d.Apply(st.parameters[done:done+count], st.first[done:], st.second[done:], gradient[done:])
		done += count
	}
	if s.Recipe == Tuned {
		for _, t := range new(recovery.ViewWeights(st.Spec, st.parameters)).Tensors() {
			switch t.Name {
			case "V":
				apply(len(t.Data), 1/st.InputLevel)
			case "b":
				apply(len(t.Data), thresholdRate)
			default:
				apply(len(t.Data), 1)
			}
		}
		apply(len(gradient)-done, sensingRate)
	}
	apply(len(gradient)-done, 1)
	st.settle()
	return true
}

// settle brings the parameters within their constraints, and the weights in line with them.
func (st *State) settle() {
	weights := recovery.ViewWeights(st.Spec, st.weights)
	if st.Settings.Parameters == Tied {
		tied := recovery.ViewTied(st.Spec, st.parameters)
		*tied.Lambda1 = max(*tied.Lambda1, 0)
		tied.Expand(&weights)
	}
	weights.Constrain()
	if st.Settings.Sensing == Learned {
		normaliseRows(recovery.ViewSensing(st.Spec, st.weights[len(weights.Data):]))
	}
}
