package schema

import "github.com/chirpline/chirpline/matrix"

// TensorOf returns m as a tensor, sharing its values if they are contiguous.
func TensorOf(m *matrix.Dense) Tensor {
	if m.Stride != m.Cols {
		m = m.Clone()
	}
	return Tensor{Shape: []int{m.Rows, m.Cols}, Data: m.Data[:m.Rows*m.Cols]}
}

// Matrix returns the same values as a matrix whose columns are the last dimension.
func (t Tensor) Matrix() *matrix.Dense {
	if len(t.Data) == 0 {
		return matrix.New(0, 0)
	}
	cols := t.Shape[len(t.Shape)-1]
	return matrix.From(len(t.Data)/cols, cols, t.Data)
}
