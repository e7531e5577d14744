package lasso

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/chirpline/chirpline/matrix"
	"github.com/chirpline/chirpline/preprocess"
)

const (
	// finalShare is λ as a share of max Aᵀy: small enough to stand for basis
	// pursuit, yet above the rounding of float32 measurements.
	finalShare = 1e-5
	// ridgeShare is μ as a share of the mean energy of A's columns.
	ridgeShare = 1e-8
)

// NonNegative recovers each column on its own as the x ≥ 0 that minimises
//
//	½‖Ax − y‖² + λ·Σxᵢ + ½μ‖x‖²,  λ = 10⁻⁵·max Aᵀy,
//
// by following the solution down from λ = max Aᵀy (Osborne, Presnell and Turlach
// 2000). It suits power spectrograms, which are sparse as they stand. The penalty
// form has a solution whatever the noise, and the recovery is proportional to the
// measurements. With ±1 sensing many x can tie for the least sum; the minute μ
// picks the shortest of them. A NonNegative is safe for concurrent use.
type NonNegative struct {
	sensing preprocess.Sensing
	threads int
	rows    []table // A, by phase
	grams   []table // AᵀA + μI
}

// NewNonNegative prepares a solver for measurements made by sensing. It solves up
// to threads frames at once, or one a core if threads ≤ 0.
func NewNonNegative(sensing preprocess.Sensing, threads int) *NonNegative {
	n := &NonNegative{sensing: sensing, threads: threads}
	for _, a := range sensing {
		atoms := columnsOf(a)
		rows := atoms.transposed()
		gram, ridge := atoms.times(rows), ridgeShare*a.Energy()/float64(a.Cols)
		for i := range gram.rows {
			gram.row(i)[i] += ridge
		}
		n.rows, n.grams = append(n.rows, rows), append(n.grams, gram)
	}
	return n
}

// Recover returns a frame for each matrix of measurements, whose first column is
// at phase 0 of the sensing cycle.
func (n *NonNegative) Recover(ctx context.Context, measured []*matrix.Dense) ([]*matrix.Dense, error) {
	return recoverEach(ctx, n.sensing, n.threads, measured, func(_ int, columns, recovered table) error {
		path := newDescent(recovered.cols)
		for t := range columns.rows {
			if err := ctx.Err(); err != nil {
				return err
			}
			phase := t % len(n.sensing)
			n.rows[phase].combine(path.correlation, columns.row(t))
			if err := path.solve(recovered.row(t), n.grams[phase]); err != nil {
				return err
			}
		}
		return nil
	})
}

// descent follows one column's solution as λ falls.
type descent struct {
	factor      cholesky // of the Gram matrix on the support
	support     []int
	inSupport   []bool
	correlation []float64 // Aᵀ(y − Ax) − μx: λ on the support and less off it
	fall        []float64 // of the correlation, per unit fall of λ
	direction   []float64 // growth of x on the support, likewise
}

func newDescent(size int) *descent {
	return &descent{
		factor: newCholesky(size), inSupport: make([]bool, size),
		correlation: make([]float64, size), fall: make([]float64, size), direction: make([]float64, size),
	}
}

// solve takes x from zero to the optimum, given Aᵀy in correlation.
func (d *descent) solve(x []float64, gram table) error {
	lambda := floats.Max(d.correlation)
	if lambda <= 0 {
		return nil
	}
	final := finalShare * lambda
	d.support, d.factor.order = d.support[:0], 0
	clear(d.inSupport)
	for range maxChanges * len(x) {
		direction := d.aim(gram)
		step, entering := d.nextToEnter(lambda, lambda-final)
		leaving := -1
		for place, i := range d.support {
			if x[i]+step*direction[place] < 0 {
				step, leaving = -x[i]/direction[place], place
			}
		}
		for place, i := range d.support {
			x[i] = max(0, x[i]+step*direction[place])
		}
		matrix.Axpy64(d.correlation, -step, d.fall)
		lambda -= step
		switch {
		case leaving >= 0:
			x[d.support[leaving]] = 0
			d.leave(leaving)
		case entering >= 0:
			d.enter(entering, gram.row(entering))
		default:
			return nil
		}
	}
	return ErrNoConvergence
}

// aim finds the direction that lowers all the support's correlations equally.
func (d *descent) aim(gram table) []float64 {
	direction := d.direction[:len(d.support)]
	for place := range direction {
		direction[place] = 1
	}
	d.factor.solve(direction)
	clear(d.fall)
	for place, i := range d.support {
		matrix.Axpy64(d.fall, direction[place], gram.row(i))
	}
	return direction
}

// nextToEnter returns how far λ falls before it meets another correlation, and
// whose; or limit and −1. One that keeps pace with λ to within rounding stays out.
func (d *descent) nextToEnter(lambda, limit float64) (step float64, entering int) {
	const pace = 1e-12
	step, entering = limit, -1
	for i, c := range d.correlation {
		if closing := 1 - d.fall[i]; lambda-c < step*closing && !d.inSupport[i] && closing > pace {
			step, entering = max(0, (lambda-c)/closing), i
		}
	}
	return step, entering
}

func (d *descent) enter(i int, gramRow []float64) {
	products := d.direction[:len(d.support)]
	for place, j := range d.support {
		products[place] = gramRow[j]
	}
	d.factor.grow(products, gramRow[i])
	d.support, d.inSupport[i] = append(d.support, i), true
}

func (d *descent) leave(place int) {
	d.factor.remove(place)
	d.inSupport[d.support[place]] = false
	d.support = slices.Delete(d.support, place, place+1)
}
