package featurex

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/chirpline/chirpline/matrix"
)

// Extractor applies a Dictionary to recordings. Goroutines may share it.
type Extractor struct {
	*Dictionary
	split   *coder
	classes []*coder // on the learned atoms, for LeastError
}

// NewExtractor prepares d for use on the given number of threads; zero means every core.
func NewExtractor(ctx context.Context, d *Dictionary, threads int) (*Extractor, error) {
	split, err := newCoder(ctx, d.Atoms, 2*d.Sparsity, threads)
	if err != nil {
		return nil, err
	}
	e := &Extractor{Dictionary: d, split: split}
	if d.Classifier.Kind == LeastError {
		for _, atoms := range d.Learned {
			c, err := newCoder(ctx, atoms, d.Sparsity, threads)
			if err != nil {
				return nil, err
			}
			e.classes = append(e.classes, c)
		}
	}
	return e, nil
}

// Features describes a recording, or a stretch of one.
type Features struct {
	// Activations is each atom's share of the weights of all windows. They add up to 1, or are
	// all zero for silence.
	Activations []float32
	// Errors is the relative error that each class's learned atoms leave. Only LeastError needs it.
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
	err := e.tallyWindows(ctx, source, func() (*tally, error) { return total, nil })
	return total.features(), err
}

// tallyWindows codes every window and adds it to the tally that next returns.
func (e *Extractor) tallyWindows(ctx context.Context, source columns, next func() (*tally, error)) error {
	return slide(source, e.Analysis.Rows(), e.Width, 1, func(windows [][]float32) error {
		codes := make([][]code, 1+len(e.classes))
		for i, c := range append([]*coder{e.split}, e.classes...) {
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
			for class := range t.explained {
				t.explained[class] += float64(codes[1+class][i].explained)
			}
		}
		return nil
	})
}

// tally sums the codes of windows.
type tally struct {
	weights   []float64 // of each split atom
	explained []float64 // energy, by each class's learned atoms
	energy    float64
}

func (e *Extractor) newTally() *tally {
	return &tally{weights: make([]float64, e.Atoms.Rows), explained: make([]float64, len(e.classes))}
}

func (t *tally) add(other *tally) {
	floats.Add(t.weights, other.weights)
	floats.Add(t.explained, other.explained)
	t.energy += other.energy
}

func (t *tally) features() Features {
	f := Features{make([]float32, len(t.weights)), make([]float32, len(t.explained))}
	if total := floats.Sum(t.weights); total > 0 {
		for k, weight := range t.weights {
			f.Activations[k] = float32(weight / total)
		}
		for class, explained := range t.explained {
			f.Errors[class] = float32(math.Sqrt(max(0, 1-explained/t.energy)))
		}
	}
	return f
}
