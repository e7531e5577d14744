package featurex

import (
	"math"
	"slices"

	"github.com/chirpline/chirpline/matrix"
)

// term is one atom's part in a window.
type term struct {
	atom   int32
	weight float32
}

// code is a window as a sum of atoms with positive weights.
type code struct {
	terms     []term
	explained float32 // the window's energy less that of its residual
}

// newCodes returns room for n codes.
func newCodes(n, sparsity int) []code {
	codes, terms := make([]code, n), make([]term, n*sparsity)
	for i := range codes {
		codes[i].terms = terms[i*sparsity : i*sparsity : (i+1)*sparsity]
	}
	return codes
}

const (
	stopShare = 1e-4 // of the first correlation, below which no atom is worth adding
	ridge     = 1e-6 // keeps the Gram matrix of nearly equal atoms invertible
)

// pursuit is non-negative orthogonal matching pursuit (NN-OMP) on a Gram matrix, after Rubinstein,
// Zibulevsky and Elad (2008). It approximates min ‖x − Σ aₖdₖ‖ over a ≥ 0 with few terms: add the
// untried atom that best matches the residual, solve least squares, and while a weight is
// negative drop the most negative and solve again.
type pursuit struct {
	gram     *matrix.Dense
	sparsity int
	residual []float32 // the residual's correlation with each atom
	tried    []int
	support  []int
	factor   []float64 // Cholesky factor of the support's Gram matrix, its diagonal inverted
	forward  []float64 // factor⁻¹ · the support's correlations
	weights  []float64
}

func newPursuit(gram *matrix.Dense, sparsity int) *pursuit {
	return &pursuit{
		gram: gram, sparsity: sparsity, residual: make([]float32, gram.Rows),
		factor: make([]float64, sparsity*sparsity), forward: make([]float64, sparsity), weights: make([]float64, sparsity),
	}
}

// solve codes the window that has the given correlations with the atoms.
func (p *pursuit) solve(dst *code, correlations []float32) {
	p.tried, p.support = p.tried[:0], p.support[:0]
	atom := largestAbove(correlations, 0)
	if atom >= 0 {
		stop := stopShare * correlations[atom]
		for atom >= 0 {
			p.add(atom, correlations)
			if len(p.tried) == p.sparsity {
				break
			}
			atom = largestAbove(p.untried(correlations), stop)
		}
	}
	dst.terms, dst.explained = dst.terms[:0], 0
	for i, k := range p.support {
		weight := float32(p.weights[i])
		dst.terms = append(dst.terms, term{int32(k), weight})
		dst.explained += weight * correlations[k]
	}
}

// largestAbove returns the index of the first largest value, or -1 if none exceeds floor.
func largestAbove(values []float32, floor float32) int {
	best := -1
	for i, v := range values {
		if v > floor {
			best, floor = i, v
		}
	}
	return best
}

// untried returns the residual's correlations, with zero for the atoms already tried.
func (p *pursuit) untried(correlations []float32) []float32 {
	copy(p.residual, correlations)
	for i, k := range p.support {
		matrix.Axpy(p.residual, -float32(p.weights[i]), p.gram.Row(k))
	}
	for _, k := range p.tried {
		p.residual[k] = 0
	}
	return p.residual
}

func (p *pursuit) add(atom int, correlations []float32) {
	p.tried, p.support = append(p.tried, atom), append(p.support, atom)
	for from := len(p.support) - 1; from >= 0; {
		for i := from; i < len(p.support); i++ {
			p.factorRow(i, correlations)
		}
		if from = p.substitute(); from >= 0 {
			p.support = slices.Delete(p.support, from, from+1)
		}
	}
}

// factorRow computes row i of the factor, the rows above it being known.
func (p *pursuit) factorRow(i int, correlations []float32) {
	atom := p.support[i]
	gram, row := p.gram.Row(atom), p.factor[i*p.sparsity:][:i+1]
	diagonal, forward := float64(gram[atom])+ridge, float64(correlations[atom])
	for j, other := range p.support[:i] {
		above := p.factor[j*p.sparsity:][:j+1]
		v := float64(gram[other])
		for m, a := range above[:j] {
			v -= a * row[m]
		}
		v *= above[j]
		row[j] = v
		diagonal -= v * v
		forward -= v * p.forward[j]
	}
	row[i] = 1 / math.Sqrt(max(diagonal, ridge))
	p.forward[i] = forward * row[i]
}

// substitute solves for the weights and returns the place of the most negative, or -1.
func (p *pursuit) substitute() int {
	weights := p.weights[:len(p.support)]
	copy(weights, p.forward)
	worst, lowest := -1, 0.0
	for i := len(weights) - 1; i >= 0; i-- {
		row := p.factor[i*p.sparsity:][:i+1]
		w := weights[i] * row[i]
		weights[i] = w
		for j, f := range row[:i] {
			weights[j] -= f * w
		}
		if w < lowest {
			worst, lowest = i, w
		}
	}
	return worst
}
