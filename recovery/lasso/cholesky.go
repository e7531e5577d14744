package lasso

import (
	"math"

	"github.com/chirpline/chirpline/matrix"
)

// cholesky is the factor L of a Gram matrix LLᵀ that gains and loses vectors.
// Unlike gonum's it can drop any one of them, and never allocates.
type cholesky struct {
	lower table
	order int
}

func newCholesky(capacity int) cholesky {
	return cholesky{lower: newTable(capacity, capacity)}
}

// forward overwrites b with L⁻¹b.
func (c *cholesky) forward(b []float64) {
	for i := range b {
		row := c.lower.row(i)
		b[i] = (b[i] - matrix.Dot64(row[:i], b[:i])) / row[i]
	}
}

// solve overwrites b with (LLᵀ)⁻¹b.
func (c *cholesky) solve(b []float64) {
	c.forward(b)
	for i := len(b) - 1; i >= 0; i-- {
		row := c.lower.row(i)
		b[i] /= row[i]
		matrix.Axpy64(b[:i], -b[i], row[:i])
	}
}

// grow adds a vector, given its products with the others and with itself. It must
// lie outside their span.
func (c *cholesky) grow(products []float64, energy float64) {
	c.forward(products)
	row := c.lower.row(c.order)
	copy(row, products)
	row[c.order] = math.Sqrt(energy - matrix.Dot64(products, products))
	c.order++
}

// remove drops vector k, and makes the factor triangular again by Givens rotations.
func (c *cholesky) remove(k int) {
	c.order--
	for i := k; i < c.order; i++ {
		copy(c.lower.row(i), c.lower.row(i + 1)[:i+2])
	}
	for j := k; j < c.order; j++ {
		a, b := c.lower.row(j)[j], c.lower.row(j)[j+1]
		length := math.Sqrt(a*a + b*b)
		cos, sin := a/length, b/length
		for i := j; i < c.order; i++ {
			row := c.lower.row(i)
			row[j], row[j+1] = cos*row[j]+sin*row[j+1], cos*row[j+1]-sin*row[j]
		}
	}
}
