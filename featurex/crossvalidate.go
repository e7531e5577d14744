package featurex

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// Trial is how a recipe did on held-out recordings.
type Trial struct {
	Width    int     `json:"width"`
	Atoms    int     `json:"atoms"`
	Accuracy float64 `json:"accuracy"` // of classifying by least error
	Error    float64 `json:"error"`    // mean relative error with the recording's own class's atoms
}

const folds = 3

// CrossValidate picks, by three-fold cross-validation, the recipe that classifies best, and among
// equals the one that reconstructs best. (Error alone would always favour the narrowest window
// and the most atoms.) A lone recipe is returned untried.
func (c Corpus[R]) CrossValidate(ctx context.Context, recipes []Recipe) (Recipe, []Trial, error) {
	if len(recipes) == 1 {
		return recipes[0], nil, nil
	}
	total := 0
	for class, recordings := range c.Recordings {
		if len(recordings) < folds {
			return Recipe{}, nil, fmt.Errorf("choosing among widths or atom counts takes %d recordings of each class, and %q has %d", folds, c.Classes[class], len(recordings))
		}
		total += len(recordings)
	}
	trials := make([]Trial, len(recipes))
	for i, r := range recipes {
		t := Trial{Width: r.Width, Atoms: r.Atoms}
		for fold := range folds {
			if err := c.tryFold(ctx, r, fold, &t); err != nil {
				return Recipe{}, nil, err
			}
		}
		t.Accuracy, t.Error = t.Accuracy/float64(total), t.Error/float64(total)
		trials[i] = t
	}
	best := slices.MaxFunc(trials, func(a, b Trial) int {
		return cmp.Or(cmp.Compare(a.Accuracy, b.Accuracy), cmp.Compare(b.Error, a.Error))
	})
	return recipes[slices.Index(trials, best)], trials, nil
}

// tryFold learns without one fold and adds that fold's hits and errors to sums.
func (c Corpus[R]) tryFold(ctx context.Context, r Recipe, fold int, sums *Trial) error {
	rest := c
	rest.Recordings = make([][]R, len(c.Classes))
	var held []R
	var truth []int
	for class, recordings := range c.Recordings {
		for i, recording := range recordings {
			if i%folds == fold {
				held, truth = append(held, recording), append(truth, class)
			} else {
				rest.Recordings[class] = append(rest.Recordings[class], recording)
			}
		}
	}
	learned, err := rest.LearnClasses(ctx, r)
	if err != nil {
		return err
	}
	d, err := NewDictionary(ctx, c.Classes, AtomsOf(learned), nil, r, Settings{Method: Unmodified, Classifier: LeastError}, 0)
	if err != nil {
		return err
	}
	features, err := c.Features(ctx, d, held)
	for i, f := range features {
		sums.Error += float64(f.Errors[truth[i]])
		if d.Predict(f) == c.Classes[truth[i]] {
			sums.Accuracy++
		}
	}
	return err
}
