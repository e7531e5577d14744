package featurex

import (
	"context"

	"github.com/chirpline/chirpline/matrix"
)

const (
	// separationStride is the number of columns between the windows that separation codes.
	separationStride = 3
	// leadingAtoms of a window say whose its values are, under Usage. Where components cross they
	// interfere, and the later atoms, of whichever class, mostly fit the ripples.
	leadingAtoms = 4
	// laterSay is the weight that the whole reconstruction keeps beside the leading atoms'.
	laterSay = 0.1
)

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

// separate passes the partial reconstructions of each column to emit, with a row for each of
// s.Parts, valid until emit returns.
func (s *Separator) separate(ctx context.Context, source columns, emit func(parts *matrix.Dense) error) error {
	overlays := []*overlay{s.newOverlay(s.split.sparsity)}
	if s.Method == Usage && leadingAtoms < s.split.sparsity {
		overlays = append(overlays, s.newOverlay(leadingAtoms))
	}
	column, total := 1-s.Width, 0 // the next column to finish, and how many the source has given
	counted := func(emit func(*matrix.Dense) error) error {
		return source(func(block *matrix.Dense) error {
			total += block.Rows
			return emit(block)
		})
	}
	finishColumn := func() error {
		parts := overlays[0].take()
		for _, leading := range overlays[1:] {
			reassign(parts, leading.take())
		}
		if column++; column <= 0 || column > total {
			return nil
		}
		return emit(parts)
	}
	stride := min(separationStride, s.Width)
	return slide(counted, s.Analysis.Rows(), s.Width, stride, func(windows [][]float32) (err error) {
		codes := make([][]code, len(overlays))
		for i := 0; i < len(overlays) && err == nil; i++ {
			codes[i], err = overlays[i].codes(ctx, windows)
		}
		for window := 0; window < len(windows) && err == nil; window++ {
			for i, o := range overlays {
				o.add(codes[i][window])
			}
			for t := 0; t < stride && err == nil; t++ {
				err = finishColumn()
			}
		}
		return err
	})
}

// reassign shares out the sum of the parts again, mostly as the leading atoms do.
func reassign(parts, leading *matrix.Dense) {
	for row := range parts.Cols {
		var total, claimed float32
		for part := range parts.Rows {
			claim := leading.At(part, row) + laterSay*parts.At(part, row)
			total, claimed = total+parts.At(part, row), claimed+claim
			parts.Set(part, row, claim)
		}
		for part := range parts.Rows {
			parts.Set(part, row, parts.At(part, row)*total/max(claimed, negligible))
		}
	}
}

// overlay averages the partial reconstructions of overlapping windows.
type overlay struct {
	coder
	dictionary *Dictionary
	sums       *matrix.Dense // a window's worth of unfinished columns for each part
	overlaps   []float32     // the windows in each of those columns
	column     *matrix.Dense
}

func (s *Separator) newOverlay(sparsity int) *overlay {
	parts := len(s.Classes) + 1
	o := &overlay{*s.split, s.Dictionary, matrix.New(parts, s.Atoms.Cols), make([]float32, s.Width), matrix.New(parts, s.Analysis.Rows())}
	o.sparsity = sparsity
	return o
}

// add lays a window over the unfinished columns.
func (o *overlay) add(c code) {
	d := o.dictionary
	for _, t := range c.terms {
		matrix.Axpy(o.sums.Row(d.part(int(t.atom), len(d.Classes))), t.weight, d.Atoms.Row(int(t.atom)))
	}
	for t := range o.overlaps {
		o.overlaps[t]++
	}
}

// take finishes the first column and returns it, valid until the next call.
func (o *overlay) take() *matrix.Dense {
	for part := range o.sums.Rows {
		copy(o.column.Row(part), o.sums.Row(part))
		shift(o.sums.Row(part), o.column.Cols)
	}
	matrix.Scale(o.column.Data, 1/o.overlaps[0])
	shift(o.overlaps, 1)
	return o.column
}

// shift drops the first n values and brings in zeros at the end.
func shift(values []float32, n int) { clear(values[copy(values, values[n:]):]) }
