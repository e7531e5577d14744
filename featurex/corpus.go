package featurex

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/chirpline/chirpline/matrix"
)

// Corpus is labelled recordings, with a place to do the heavy work on them: this process, or a
// pipeline's workers. R stands for one recording. The functions are called concurrently.
type Corpus[R any] struct {
	Classes    []string
	Recordings [][]R // of each class
	// Learn is the function Learn.
	Learn func(ctx context.Context, recordings []R, r Recipe) (Learned, error)
	// Features is Extractor.FeaturesOf for each recording.
	Features func(ctx context.Context, d *Dictionary, recordings []R) ([]Features, error)
	// Parallel is how many classes to learn at once.
	Parallel int
}

// LearnClasses learns a dictionary for each class.
func (c Corpus[R]) LearnClasses(ctx context.Context, r Recipe) ([]Learned, error) {
	learned := make([]Learned, len(c.Classes))
	failures := make([]error, len(c.Classes))
	var group errgroup.Group
	group.SetLimit(max(1, c.Parallel))
	for class, name := range c.Classes {
		group.Go(func() (err error) {
			if learned[class], err = c.Learn(ctx, c.Recordings[class], r); err != nil {
				failures[class] = fmt.Errorf("class %q: %w", name, err)
			}
			return nil
		})
	}
	return learned, cmp.Or(group.Wait(), cmp.Or(failures...))
}

// AtomsOf returns the atoms of each learned dictionary.
func AtomsOf(learned []Learned) []*matrix.Dense {
	atoms := make([]*matrix.Dense, len(learned))
	for class, l := range learned {
		atoms[class] = l.Atoms
	}
	return atoms
}
