package train

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/chirpline/chirpline/internal/kernel"
	"github.com/chirpline/chirpline/matrix"
	"github.com/chirpline/chirpline/preprocess"
)

// loader gathers a leaf's frames and measurements, in memory that it reuses.
type loader struct {
	frames, measured []*matrix.Dense
	buffers          [kernel.TileRows]Example
	augmenter        augmenter
	source           rand.PCG
	rng              *rand.Rand
}

func (l *loader) reset() {
	l.frames, l.measured = l.frames[:0], l.measured[:0]
	if l.rng == nil {
		l.rng = rand.New(&l.source)
	}
}

func fetch(ctx context.Context, s Settings, data Examples, item int) (Example, error) {
	if item < 0 || item >= data.Len() {
		return Example{}, fmt.Errorf("item %d is not among the set's %d", item, data.Len())
	}
	e, err := data.Example(ctx, item)
	if err != nil {
		return e, err
	}
	if e.Frame.Rows != s.Size || e.Frame.Cols != s.Size || e.Measured != nil && (e.Measured.Rows != s.Rows || e.Measured.Cols != s.Size) {
		return e, fmt.Errorf("item %d is not a %d×%[2]d frame with %d measurements a column", item, s.Size, s.Rows)
	}
	return e, nil
}

// addTraining adds the item as it is at a position in the whole run's sequence of items.
func (l *loader) addTraining(ctx context.Context, s Settings, sensing preprocess.Sensing, data Examples, item, position int) error {
	e, err := fetch(ctx, s, data, item)
	if err != nil {
		return err
	}
	reseed(&l.source, s.Seed, forExample, position, item)
	if s.augments() {
		varied := l.buffer(s).Frame
		l.augmenter.vary(varied, e.Frame, s.Spectrogram, l.rng)
		e.Frame = varied
	}
	l.add(s, sensing, e)
	return nil
}

// addValidation adds the item with the same noise at every validation.
func (l *loader) addValidation(ctx context.Context, s Settings, sensing preprocess.Sensing, data Examples, item int) error {
	e, err := fetch(ctx, s, data, item)
	if err != nil {
		return err
	}
	reseed(&l.source, s.Seed, forValidation, 0, item)
	l.add(s, sensing, e)
	return nil
}

func (l *loader) add(s Settings, sensing preprocess.Sensing, e Example) {
	if e.Measured == nil || s.MeasuresAgain() {
		e.Measured = l.buffer(s).Measured
		sensing.MeasureInto(e.Measured, e.Frame)
		if s.Noise != nil {
			preprocess.AddNoise(e.Measured, *s.Noise, l.rng)
		}
	}
	l.frames, l.measured = append(l.frames, e.Frame), append(l.measured, e.Measured)
}

// buffer returns the memory for the item that is being added.
func (l *loader) buffer(s Settings) Example {
	b := &l.buffers[len(l.frames)]
	if b.Frame == nil {
		b.Frame, b.Measured = matrix.New(s.Size, s.Size), matrix.New(s.Rows, s.Size)
	}
	return *b
}
