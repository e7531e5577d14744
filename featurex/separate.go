package featurex

import (
	"context"

	"github.com/chirpline/chirpline/matrix"
)

// separationStride is the number of columns between the windows that separation codes.
const separationStride = 3

// Separator splits spectrograms and recordings into a Dictionary's parts. Goroutines may share it.
type Separator struct {
	*Dictionary
	split *coder
}

// NewSeparator prepares d for use on the given number of threads; zero means every core.
func NewSeparator(ctx context.Context, d *Dictionary, threads int) (*Separator, error) {
	split, err := newCoder(ctx, d.Atoms, d.jointSparsity(), threads)
	return &Separator{d, split}, err
}

// separate passes the partial reconstructions of each column to emit, with a row for each of
// s.Parts, valid until emit returns. Overlapping windows are averaged.
func (s *Separator) separate(ctx context.Context, source columns, emit func(parts *matrix.Dense) error) error {
	rows, stride := s.Analysis.Rows(), min(separationStride, s.Width)
	sums, overlaps := matrix.New(len(s.Classes)+1, s.Width*rows), make([]float32, s.Width)
	column, total := 1-s.Width, 0 // the first column of sums, and how many the source has given
	counted := func(emit func(*matrix.Dense) error) error {
		return source(func(block *matrix.Dense) error {
			total += block.Rows
			return emit(block)
		})
	}
	finishColumn := func() error {
		parts := sums.Slice(0, sums.Rows, 0, rows)
		var err error
		if column >= 0 && column < total {
			for part := range parts.Rows {
				matrix.Scale(parts.Row(part), 1/overlaps[0])
			}
			err = emit(parts)
		}
		for part := range sums.Rows {
			shift(sums.Row(part), rows)
		}
		shift(overlaps, 1)
		column++
		return err
	}
	return slide(counted, rows, s.Width, stride, func(windows [][]float32) error {
		codes, err := s.split.codes(ctx, windows)
		for i := 0; i < len(codes) && err == nil; i++ {
			for _, t := range codes[i].terms {
				matrix.Axpy(sums.Row(s.part(int(t.atom), len(s.Classes))), t.weight, s.Atoms.Row(int(t.atom)))
			}
			for t := range overlaps {
				overlaps[t]++
			}
			for t := 0; t < stride && err == nil; t++ {
				err = finishColumn()
			}
		}
		return err
	})
}

// shift drops the first n values and brings in zeros at the end.
func shift(values []float32, n int) { clear(values[copy(values, values[n:]):]) }

// Partials returns the partial reconstruction of a spectrogram by each of s.Parts.
func (s *Separator) Partials(ctx context.Context, spectrogram *matrix.Dense) ([]*matrix.Dense, error) {
	partials := make([]*matrix.Dense, len(s.Classes)+1)
	for part := range partials {
		partials[part] = matrix.New(spectrogram.Rows, spectrogram.Cols)
	}
	column := 0
	return partials, s.separate(ctx, columnsOf(spectrogram), func(parts *matrix.Dense) error {
		for part, partial := range partials {
			copy(partial.Row(column), parts.Row(part))
		}
		column++
		return nil
	})
}
