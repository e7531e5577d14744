package featurex

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/chirpline/chirpline/matrix"
)

// Extractor applies a Dictionary to recordings. Goroutines may share it.
type Extractor struct {
	*Separator
	learned *coder    // on the learned atoms of all classes together
	classes []*coder  // on those of each class, for LeastError
	masses  []float64 // the sum of each split atom's values
}

// NewExtractor prepares d for use on the given number of threads; zero means every core.
func NewExtractor(ctx context.Context, d *Dictionary, threads int) (e *Extractor, err error) {
	e = new(Extractor)
	if e.Separator, err = NewSeparator(ctx, d, threads); err != nil {
		return nil, err
	}
	if e.learned, err = newCoder(ctx, Join(d.Learned).Atoms, d.jointSparsity(), threads); err != nil {
		return nil, err
	}
	for k := range d.Atoms.Rows {
		e.masses = append(e.masses, float64(sum(d.Atoms.Row(k))))
	}
	if d.Classifier.Kind == LeastError {
		e.classes, err = each(ctx, 1, d.Learned, func(atoms *matrix.Dense) (*coder, error) {
			return newCoder(ctx, atoms, d.Sparsity, threads)
		})
	}
	return e, err
}

// Features describes a recording, or a stretch of one. For silence every value is zero.
type Features struct {
	// Activations is the share of all weights that each learned atom has, class after class. The
	// split atoms would classify unfamiliar recordings worse, being only bands of a spectrum.
	Activations []float32
	// Shares is how much of the reconstruction on the split atoms falls to each of Dictionary.Parts.
	Shares []float32
	// Errors is the relative error that each class's learned atoms leave, for LeastError only.
	Errors []float32
}

// Silent reports whether no atom was active.
func (f Features) Silent() bool { return largestAbove(f.Activations, 0) < 0 }

// Features returns a recording's features, in memory that hardly grows with its length.
func (e *Extractor) Features(ctx context.Context, r Recording) (Features, error) {
	s, err := e.Analysis.scan(ctx, r)
	if err != nil {
		return Features{}, err
	}
	return e.pool(ctx, s.columns)
}

// FeaturesOf returns the features of a spectrogram that e.Analysis made.
func (e *Extractor) FeaturesOf(ctx context.Context, spectrogram *matrix.Dense) (Features, error) {
	return e.pool(ctx, columnsOf(spectrogram))
}

func (e *Extractor) pool(ctx context.Context, source columns) (Features, error) {
	total := e.newTally()
	// Where the hop is a small part of a transform, neighbouring windows nearly repeat.
	const windowsATransform = 8
	stride := max(1, min(e.Analysis.Size/(windowsATransform*e.Analysis.Hop), e.Width/4))
	err := e.tallyWindows(ctx, source, stride, func() (*tally, error) { return total, nil })
	return total.features(), err
}

// tallyWindows codes windows, stride columns apart, and adds each to the tally that next returns.
func (e *Extractor) tallyWindows(ctx context.Context, source columns, stride int, next func() (*tally, error)) error {
	return slide(source, e.Analysis.Rows(), e.Width, stride, func(windows [][]float32) error {
		codes := make([][]code, 2+len(e.classes))
		for i, c := range append([]*coder{e.learned, e.split}, e.classes...) {
			var err error
			if codes[i], err = c.codes(ctx, windows); err != nil {
				return err
			}
		}
		for i, window := range windows {
			t, err := next()
			if err != nil {
				return err
			}
			t.energy += float64(matrix.Dot(window, window))
			for _, term := range codes[0][i].terms {
				t.weights[term.atom] += float64(term.weight)
			}
			for _, term := range codes[1][i].terms {
				t.parts[e.part(int(term.atom), len(e.Classes))] += float64(term.weight) * e.masses[term.atom]
			}
			for class := range t.explained {
				t.explained[class] += float64(codes[2+class][i].explained)
			}
		}
		return nil
	})
}

// tally sums the codes of windows.
type tally struct {
	weights   []float64 // of each learned atom
	parts     []float64 // the mass of each part's reconstruction
	explained []float64 // energy, by each class's learned atoms
	energy    float64
}

func (e *Extractor) newTally() *tally {
	return &tally{
		weights: make([]float64, e.learned.gram.Rows), parts: make([]float64, len(e.Classes)+1), explained: make([]float64, len(e.classes)),
	}
}

func (t *tally) add(other *tally) {
	floats.Add(t.weights, other.weights)
	floats.Add(t.parts, other.parts)
	floats.Add(t.explained, other.explained)
	t.energy += other.energy
}

func (t *tally) features() Features {
	f := Features{shares(t.weights), shares(t.parts), make([]float32, len(t.explained))}
	for class, explained := range t.explained {
		if explained < t.energy {
			f.Errors[class] = float32(math.Sqrt(1 - explained/t.energy))
		}
	}
	return f
}

func shares(values []float64) []float32 { return divided(values, floats.Sum(values)) }

// divided returns zeros for a divisor of zero.
func divided(values []float64, divisor float64) []float32 {
	quotients := make([]float32, len(values))
	for i, v := range values {
		if divisor > 0 {
			quotients[i] = float32(v / divisor)
		}
	}
	return quotients
}
