package lasso

import "github.com/chirpline/chirpline/matrix"

// sensor is one phase of the sensing cycle, seen in the wavelet basis: B = AD.
type sensor struct {
	rows  table // B
	atoms table // Bᵀ: a row per wavelet
}

// structure is all that a window's Gram matrix depends on.
type structure struct {
	sensors  [span]*sensor
	coupling *coupling
}

// system solves G·d = u on a changing support, where G = T⊗I + UᵀU is a window's
// Gram matrix, T the coupling and U the block diagonal of the sensors.
//
// G is never formed. By Woodbury's identity d = T⁻¹(u − Uᵀm) with C·m = UT⁻¹u and
// C = I + UT⁻¹Uᵀ, all on the support. C has a row per measurement whatever the
// support's size, has no eigenvalue under 1, and changes by rank one when a
// coefficient enters or leaves, so its inverse is safely updated in place.
//
// Vectors over the window hold coefficient i of column s at s·size + i.
type system struct {
	structure
	size, rows int
	factorised structure // the one that inverse belongs to
	support    []pattern // by wavelet
	inverse    table     // C⁻¹
	force      []float64 // u − Uᵀm

	measured, solved, spread []float64 // scratch: two of C's order, and one column
}

func newSystem(size, rows int) system {
	return system{
		size: size, rows: rows, support: make([]pattern, size),
		inverse: newTable(span*rows, span*rows), force: make([]float64, span*size),
		measured: make([]float64, span*rows), solved: make([]float64, span*rows), spread: make([]float64, size),
	}
}

// block returns column s's part of a vector over the window.
func block(v []float64, s int) []float64 {
	n := len(v) / span
	return v[s*n : (s+1)*n]
}

// across gathers wavelet i's entries from a vector over the window.
func (y *system) across(v []float64, i int) triple {
	return triple{v[i], v[y.size+i], v[2*y.size+i]}
}

// applyGram sets dst to G·h.
func (y *system) applyGram(dst, h []float64) {
	for s, sensor := range y.sensors {
		sensor.atoms.combine(block(y.measured, s), block(h, s))
		sensor.rows.combine(block(dst, s), block(y.measured, s))
		for t, weight := range y.coupling.gram[s] {
			matrix.Axpy64(block(dst, s), weight, block(h, t))
		}
	}
}

// reset moves to a new support, and solves for the u left in force. While the
// sensors and the coupling stay the same, neighbouring windows' supports are so
// alike that updating the inverse is cheaper than making it afresh.
func (y *system) reset(support []pattern) {
	if y.factorised == y.structure {
		y.moveTo(support)
	} else {
		copy(y.support, support)
		y.factorise()
	}
	for s, sensor := range y.sensors {
		for i, p := range y.support {
			u := y.across(y.force, i)
			y.spread[i] = y.coupling.inverse[p][s].dot(&u)
		}
		sensor.atoms.combine(block(y.measured, s), y.spread)
	}
	y.inverse.combine(y.solved, y.measured)
	y.relieve(1)
}

func (y *system) moveTo(support []pattern) {
	for i, p := range support {
		for s := range span {
			if (p ^ y.support[i]).has(s) {
				y.update(s, i)
			}
		}
	}
}

func (y *system) factorise() {
	y.factorised = y.structure
	c := y.inverse
	for r := range c.rows {
		s := r / y.rows
		for t := range s + 1 {
			for i, b := range y.sensors[s].rows.row(r % y.rows) {
				y.spread[i] = b * y.coupling.inverse[y.support[i]][s][t]
			}
			y.sensors[t].atoms.combine(block(c.row(r), t), y.spread)
		}
		c.row(r)[r]++
		for j, v := range c.row(r)[:r] {
			c.data[j*c.cols+r] = v
		}
	}
	c.invert()
}

// relieve accounts in force for m growing by scale·solved.
func (y *system) relieve(scale float64) {
	for s, sensor := range y.sensors {
		sensor.rows.combine(y.spread, block(y.solved, s))
		matrix.Axpy64(block(y.force, s), -scale, y.spread)
	}
}

// toggle moves coefficient i of column s into or out of the support, and keeps
// the system solved.
func (y *system) toggle(s, i int) {
	pivot, gain := y.update(s, i)
	force := y.across(y.force, i)
	y.relieve(gain * pivot.dot(&force))
}

// update is toggle for the inverse alone, by the Sherman-Morrison formula. It
// leaves in solved the direction in which m moves.
func (y *system) update(s, i int) (pivot *triple, gain float64) {
	sign := 1.0
	if y.support[i].has(s) {
		sign = -1
	}
	y.support[i] ^= 1 << s
	pivot = &y.coupling.pivots[y.support[i]&^(1<<s)][s]
	clear(y.measured)
	for t, sensor := range y.sensors {
		matrix.Axpy64(block(y.measured, t), pivot[t], sensor.atoms.row(i))
	}
	y.inverse.combine(y.solved, y.measured)
	gain = 1 / (sign + matrix.Dot64(y.measured, y.solved))
	y.inverse.addOuter(-gain, y.solved)
	return pivot, gain
}
