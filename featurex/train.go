package featurex

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/chirpline/chirpline/matrix"
)

// Train learns a Dictionary and its classifier from recordings, given by class, in this process.
func Train(ctx context.Context, recordings map[string][]Recording, s Settings, threads int) (*Dictionary, error) {
	classes := slices.Sorted(maps.Keys(recordings))
	survey := Survey{Classes: len(classes)}
	for _, class := range classes {
		if class == "" || len(recordings[class]) == 0 {
			return nil, fmt.Errorf("class %q needs a name and a recording", class)
		}
		for _, r := range recordings[class] {
			survey.Rates = append(survey.Rates, r.Rate)
		}
	}
	if len(classes) == 0 {
		return nil, errors.New("there are no recordings to learn from")
	}
	s, a, err := s.Resolve(survey)
	if err != nil {
		return nil, err
	}
	spectrograms := make([][]*matrix.Dense, len(classes))
	for i, class := range classes {
		spectrograms[i], err = each(ctx, threads, recordings[class], func(r Recording) (*matrix.Dense, error) { return a.Whole(ctx, r) })
		if err != nil {
			return nil, fmt.Errorf("class %q: %w", class, err)
		}
	}
	return train(ctx, localCorpus(classes, spectrograms, threads), a, s, threads)
}

func train(ctx context.Context, c Corpus[*matrix.Dense], a Analysis, s Settings, threads int) (*Dictionary, error) {
	recipe, _, err := c.CrossValidate(ctx, s.Recipes(a))
	if err != nil {
		return nil, err
	}
	learned, err := c.LearnClasses(ctx, recipe)
	if err != nil {
		return nil, err
	}
	d, err := NewDictionary(ctx, c.Classes, AtomsOf(learned), c.Recordings, recipe, s, threads)
	if err != nil {
		return nil, err
	}
	features := make([][]Features, len(c.Classes))
	for class, spectrograms := range c.Recordings {
		if features[class], err = c.Features(ctx, d, spectrograms); err != nil {
			return nil, err
		}
	}
	d.Classifier, err = FitClassifier(ctx, s.Classifier, features)
	return d, err
}

func localCorpus(classes []string, spectrograms [][]*matrix.Dense, threads int) Corpus[*matrix.Dense] {
	return Corpus[*matrix.Dense]{
		Classes: classes, Recordings: spectrograms,
		Learn: func(ctx context.Context, spectrograms []*matrix.Dense, r Recipe) (Learned, error) {
			return Learn(ctx, spectrograms, r, threads)
		},
		Features: func(ctx context.Context, d *Dictionary, spectrograms []*matrix.Dense) ([]Features, error) {
			return d.FeaturesOfEach(ctx, spectrograms, threads)
		},
	}
}

// FeaturesOfEach returns the features of many spectrograms, a thread to each.
func (d *Dictionary) FeaturesOfEach(ctx context.Context, spectrograms []*matrix.Dense, threads int) ([]Features, error) {
	e, err := NewExtractor(ctx, d, 1)
	if err != nil {
		return nil, err
	}
	return each(ctx, threads, spectrograms, func(s *matrix.Dense) (Features, error) { return e.FeaturesOf(ctx, s) })
}
