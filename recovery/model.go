package recovery

import (
	"fmt"
	"slices"

	"github.com/chirpline/chirpline/matrix"
	"github.com/chirpline/chirpline/preprocess"
)

// Model is all that measuring and recovering need: the sensor, the trained network, and the linear
// estimator of the same training data.
type Model struct {
	Spec    Spec
	Sensing preprocess.Sensing
	Weights *Weights
	// Baseline is the linear estimator, as a network without thresholds.
	Baseline *Weights
}

// Network returns the trained SISTA-RNN. With threads at zero it uses every core.
func (m *Model) Network(threads int) Solver {
	return newBlockSolver(m.Weights, m.Sensing, threads, (*Tape).forward)
}

// Linear returns the linear estimator: column by column for one sensing matrix, and a smoother for a cycle.
func (m *Model) Linear() Solver { return newBlockSolver(m.Baseline, m.Sensing, 1, (*Tape).forward) }

// Tensors returns the model's arrays, which with Spec are enough for Assemble.
func (m *Model) Tensors() []Tensor {
	sensing := Tensor{Name: "sensing", Shape: []int{m.Spec.Cycle, m.Spec.Rows, m.Spec.Size}, Data: m.Sensing.Values()}
	tensors := append([]Tensor{sensing}, m.Weights.Tensors()...)
	for _, t := range m.Baseline.Tensors() {
		t.Name = "linear." + t.Name
		tensors = append(tensors, t)
	}
	return slices.DeleteFunc(tensors, func(t Tensor) bool { return len(t.Data) == 0 })
}

// Assemble copies tensors into a model, after checking their shapes and that every value is finite.
// It ignores tensors that are not a model's.
func Assemble(spec Spec, tensors []Tensor) (*Model, error) {
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	sensing := make([]float32, spec.Cycle*spec.Rows*spec.Size)
	m := &Model{Spec: spec, Sensing: ViewSensing(spec, sensing), Weights: NewWeights(spec), Baseline: NewWeights(spec.linear())}
	wanted := m.Tensors()
	wanted[0].Data = sensing
	if err := CopyTensors(wanted, tensors); err != nil {
		return nil, err
	}
	return m, nil
}

// CopyTensors fills each tensor of dst from the one of its name in src, which must have the same
// shape and finite values.
func CopyTensors(dst, src []Tensor) error {
	for _, want := range dst {
		i := slices.IndexFunc(src, func(t Tensor) bool { return t.Name == want.Name })
		switch {
		case i < 0:
			return fmt.Errorf("tensor %s is missing", want.Name)
		case !slices.Equal(src[i].Shape, want.Shape) || len(src[i].Data) != len(want.Data):
			return fmt.Errorf("tensor %s has shape %v and %d values, but needs shape %v", want.Name, src[i].Shape, len(src[i].Data), want.Shape)
		case !matrix.AllFinite(src[i].Data):
			return fmt.Errorf("tensor %s holds NaN or infinity", want.Name)
		}
		copy(want.Data, src[i].Data)
	}
	return nil
}

// ViewSensing reads data as a cycle of sensing matrices, without copying.
func ViewSensing(spec Spec, data []float32) preprocess.Sensing {
	sensing := make(preprocess.Sensing, spec.Cycle)
	for phase := range sensing {
		sensing[phase] = matrix.From(spec.Rows, spec.Size, part(data, phase, spec.Rows*spec.Size))
	}
	return sensing
}
