package featurex

import (
	"context"
	"slices"

	"github.com/chirpline/chirpline/internal/parallel"
	"github.com/chirpline/chirpline/matrix"
)

// batchRows is how many windows one thread multiplies by the atoms at a time.
const batchRows = 96

// coder codes windows on a fixed set of atoms. Goroutines may share it.
type coder struct {
	atoms    *matrix.Packed // transposed
	gram     *matrix.Dense
	sparsity int
	threads  int
}

func newCoder(ctx context.Context, atoms *matrix.Dense, sparsity, threads int) (*coder, error) {
	c := &coder{matrix.PackT(atoms), matrix.New(atoms.Rows, atoms.Rows), min(sparsity, atoms.Rows), threads}
	return c, inBatches(ctx, threads, atoms.Rows, batchRows, func(_, from, to int) {
		// The matrix is symmetric: compute these columns from the diagonal down, and mirror them.
		matrix.MulT(c.gram.Slice(from, atoms.Rows, from, to), rowRange(atoms, from, atoms.Rows), rowRange(atoms, from, to))
		if to < atoms.Rows {
			matrix.Transpose(c.gram.Slice(from, to, to, atoms.Rows), c.gram.Slice(to, atoms.Rows, from, to))
		}
	})
}

// encode sets codes[i] to the code of windows[i].
func (c *coder) encode(ctx context.Context, codes []code, windows [][]float32) error {
	type scratch struct {
		*pursuit
		batch, correlations *matrix.Dense
	}
	workers := make([]*scratch, parallel.Threads(c.threads))
	return inBatches(ctx, c.threads, len(windows), batchRows, func(worker, from, to int) {
		if workers[worker] == nil {
			rows := min(batchRows, len(windows))
			workers[worker] = &scratch{newPursuit(c.gram, c.sparsity), matrix.New(rows, c.atoms.Rows), matrix.New(rows, c.atoms.Cols)}
		}
		s := workers[worker]
		for i, window := range windows[from:to] {
			copy(s.batch.Row(i), window)
		}
		matrix.MulPacked(rowRange(s.correlations, 0, to-from), rowRange(s.batch, 0, to-from), c.atoms)
		for i := range to - from {
			s.solve(&codes[from+i], s.correlations.Row(i))
		}
	})
}

// codes returns the code of each window.
func (c *coder) codes(ctx context.Context, windows [][]float32) ([]code, error) {
	codes := newCodes(len(windows), c.sparsity)
	return codes, c.encode(ctx, codes, windows)
}

// slide visits a spectrogram's windows, stride columns apart, in order and many at a time.
// Silence is imagined on both sides: the first window ends with the first column and the last
// holds the last, so every column counts equally wherever a sound lies.
func slide(source columns, rows, width, stride int, visit func(windows [][]float32) error) error {
	const round = 16 * batchRows
	size, step := width*rows, stride*rows
	margin := make([]float32, size-rows)
	pending := slices.Clone(margin)
	flush := func(least int) error {
		for len(pending) >= size+(least-1)*step {
			windows := make([][]float32, min(round, (len(pending)-size)/step+1))
			for i := range windows {
				windows[i] = pending[i*step:][:size]
			}
			if err := visit(windows); err != nil {
				return err
			}
			pending = pending[len(windows)*step:]
		}
		return nil
	}
	err := source(func(block *matrix.Dense) error {
		for t := range block.Rows {
			pending = append(pending, block.Row(t)...)
		}
		return flush(round)
	})
	if err != nil {
		return err
	}
	pending = append(pending, margin...)
	return flush(1)
}

// inBatches covers [0, n) with ranges of the given size, in parallel.
func inBatches(ctx context.Context, threads, n, size int, body func(worker, from, to int)) error {
	return parallel.For(ctx, threads, (n+size-1)/size, func(worker, i int) error {
		body(worker, i*size, min((i+1)*size, n))
		return nil
	})
}

func rowRange(m *matrix.Dense, from, to int) *matrix.Dense { return m.Slice(from, to, 0, m.Cols) }
