package lasso

import "github.com/chirpline/chirpline/matrix"

// table is a row-major float64 matrix with the few products that paths need.
type table struct {
	rows, cols int
	data       []float64
}

func newTable(rows, cols int) table {
	return table{rows, cols, make([]float64, rows*cols)}
}

// columnsOf returns a table whose rows are m's columns.
func columnsOf(m *matrix.Dense) table {
	t := newTable(m.Cols, m.Rows)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			t.data[j*t.cols+i] = float64(v)
		}
	}
	return t
}

// asColumns undoes columnsOf.
func (t table) asColumns() *matrix.Dense {
	m := matrix.New(t.cols, t.rows)
	for i := range m.Rows {
		row := m.Row(i)
		for j := range row {
			row[j] = float32(t.data[j*t.cols+i])
		}
	}
	return m
}

func (t table) row(i int) []float64 {
	return t.data[i*t.cols : (i+1)*t.cols]
}

func (t table) transposed() table {
	flipped := newTable(t.cols, t.rows)
	for i := range t.rows {
		for j, v := range t.row(i) {
			flipped.data[j*t.rows+i] = v
		}
	}
	return flipped
}

// combine sets dst to the sum of the rows, each times its weight.
func (t table) combine(dst, weights []float64) {
	clear(dst)
	for i, weight := range weights {
		if weight != 0 {
			matrix.Axpy64(dst, weight, t.row(i))
		}
	}
}

// times returns the product of t and other.
func (t table) times(other table) table {
	product := newTable(t.rows, other.cols)
	for i := range t.rows {
		other.combine(product.row(i), t.row(i))
	}
	return product
}

// addOuter adds scale·x·xᵀ to a square table.
func (t table) addOuter(scale float64, x []float64) {
	for i, v := range x {
		matrix.Axpy64(t.row(i), scale*v, x)
	}
}

// invert replaces a positive definite table by its inverse, by Gauss-Jordan
// elimination, which needs no pivoting on such a matrix.
func (t table) invert() {
	for k := range t.rows {
		pivot := t.row(k)
		scale := 1 / pivot[k]
		pivot[k] = 1
		for j := range pivot {
			pivot[j] *= scale
		}
		for i := range t.rows {
			if row := t.row(i); i != k && row[k] != 0 {
				factor := row[k]
				row[k] = 0
				matrix.Axpy64(row, -factor, pivot)
			}
		}
	}
}
