package featurex

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/chirpline/chirpline/matrix"
)

const (
	// lostShare of the windows' energy may be left out of a subspace. That is about a two-hundredth
	// of what a dictionary of the paper's size leaves unexplained.
	lostShare       = 1e-4
	subspaceSamples = 1024
	subspaceValues  = 1 << 28 // most values that the reduced copy of the windows may hold
)

// subspace holds the training windows in as few numbers as they need. When the hop is short,
// neighbouring columns nearly repeat, and a few orthonormal shapes in time describe every row of
// every window. Products with the windows are taken in that basis, several times cheaper, while
// the atoms stay in full, where they can be kept non-negative.
type subspace struct {
	basis  *matrix.Dense // shapes × width; nil if the windows are used as they are
	values [][]float32
}

func newSubspace(ctx context.Context, w *windows, threads int) (subspace, error) {
	whole := subspace{values: w.values}
	s := subspace{basis: shapesInTime(w)}
	if s.basis == nil || 2*s.basis.Rows > w.width {
		return whole, nil
	}
	size := len(w.values[0]) / w.width * s.basis.Rows
	if w.len() > subspaceValues/size {
		return whole, nil
	}
	s.values = make([][]float32, w.len())
	kept := make([]code, w.len())
	err := inBatches(ctx, threads, w.len(), 1024, func(_, from, to int) {
		reduced := matrix.New(to-from, size)
		for i := from; i < to; i++ {
			s.values[i] = reduced.Row(i - from)
			s.reduce(s.values[i], w.values[i])
			kept[i].explained = matrix.Dot(s.values[i], s.values[i])
		}
	})
	// The shapes came from a sample, which may have missed a rare loud window.
	if lost := w.relativeError(w.unexplained(kept)); lost*lost > 2*lostShare {
		return whole, err
	}
	return s, err
}

// shapesInTime returns the leading principal components of the rows of a sample of windows.
func shapesInTime(w *windows) *matrix.Dense {
	const widest = 256 // beyond which the search would cost more than it saves
	if w.width > widest {
		return nil
	}
	moments, one := make([]float64, w.width*w.width), matrix.New(w.width, w.width)
	for i := 0; i < w.len(); i += 1 + w.len()/subspaceSamples {
		window := byColumn(w.values[i], w.width)
		matrix.MulT(one, window, window)
		for j, v := range one.Data {
			moments[j] += float64(w.counts[i] * v)
		}
	}
	symmetric := mat.NewSymDense(w.width, moments)
	var eigen mat.EigenSym
	if !eigen.Factorize(symmetric, true) {
		return nil
	}
	dropped, allowance := 0, lostShare*symmetric.Trace()
	for _, energy := range eigen.Values(nil)[:w.width-1] { // ascending
		if allowance -= energy; allowance < 0 {
			break
		}
		dropped++
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	return matrix.FromFloat64(vectors.Slice(0, w.width, dropped, w.width).T())
}

// byColumn views a window, or an atom, with a row for each of its columns.
func byColumn(window []float32, width int) *matrix.Dense {
	return matrix.From(width, len(window)/width, window)
}

func (s subspace) reduce(dst, window []float32) {
	if s.basis == nil {
		copy(dst, window)
		return
	}
	matrix.Mul(byColumn(dst, s.basis.Rows), s.basis, byColumn(window, s.basis.Cols))
}

func (s subspace) expand(dst, reduced []float32) {
	if s.basis == nil {
		copy(dst, reduced)
		return
	}
	matrix.TMul(byColumn(dst, s.basis.Cols), s.basis, byColumn(reduced, s.basis.Rows))
}
