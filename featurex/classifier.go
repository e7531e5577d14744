package featurex

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/chirpline/chirpline/matrix"
)

// Classifier names the class of a recording from its Features.
//
// Logistic is multinomial logistic regression on the square roots of the activations. LeastError,
// the paper's rule, takes the class whose learned atoms leave the least error. It never uses the
// split atoms, with which that rule fails on real sound.
type Classifier struct {
	Kind string
	// Weights has, for Logistic, a row for each class: a weight for each activation, then a bias.
	Weights *matrix.Dense
}

func (c Classifier) check(classes, atoms int) error {
	switch c.Kind {
	case "", LeastError:
		return nil
	case Logistic:
		if w := c.Weights; w == nil || w.Rows != classes || w.Cols != atoms+1 || !w.Finite() {
			return errors.New("the classifier's weights do not fit the classes and atoms")
		}
		return nil
	}
	return fmt.Errorf("the classifier %q is unknown", c.Kind)
}

// Predict returns the class that the features point to, or nothing for silence.
func (d *Dictionary) Predict(f Features) string {
	switch {
	case f.Silent() || d.Classifier.Kind == "":
		return ""
	case d.Classifier.Kind == LeastError:
		return d.Classes[slices.Index(f.Errors, slices.Min(f.Errors))]
	}
	input, scores := make([]float32, len(f.Activations)+1), make([]float32, len(d.Classes))
	f.regressors(input)
	for class := range scores {
		scores[class] = matrix.Dot(input, d.Classifier.Weights.Row(class))
	}
	return d.Classes[slices.Index(scores, slices.Max(scores))]
}

func (f Features) regressors(dst []float32) {
	for k, share := range f.Activations {
		dst[k] = float32(math.Sqrt(float64(share)))
	}
	dst[len(f.Activations)] = 1
}

// weightDecay multiplies half the squared weights, beside the loss summed over the recordings.
const weightDecay = 0.01

// FitClassifier fits a classifier of the given kind to the features of each class's recordings.
func FitClassifier(ctx context.Context, kind string, features [][]Features) (Classifier, error) {
	if kind == LeastError {
		return Classifier{Kind: kind}, nil
	}
	r := newRegression(features)
	problem := optimize.Problem{
		Func:   r.loss,
		Grad:   r.gradient,
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	settings := &optimize.Settings{MajorIterations: 300, Converger: &optimize.FunctionConverge{Relative: 1e-4, Iterations: 5}}
	result, err := optimize.Minimize(problem, make([]float64, len(r.weights.Data)), settings, &optimize.LBFGS{})
	// Next to the optimum float32 products can defeat the line search. Its best point stands.
	if result == nil || ctx.Err() != nil {
		return Classifier{}, errors.Join(err, ctx.Err())
	}
	r.setWeights(result.X)
	return Classifier{Logistic, r.weights}, nil
}

// regression is the objective of logistic regression.
type regression struct {
	inputs, weights *matrix.Dense
	classes         []int
	misses          *matrix.Dense // the probabilities less the truth, as of the last call of loss
}

func newRegression(features [][]Features) *regression {
	all := slices.Concat(features...)
	size := len(all[0].Activations) + 1
	r := &regression{inputs: matrix.New(len(all), size), weights: matrix.New(len(features), size), misses: matrix.New(len(all), len(features))}
	for class, members := range features {
		for _, f := range members {
			if !f.Silent() {
				f.regressors(r.inputs.Row(len(r.classes)))
				r.classes = append(r.classes, class)
			}
		}
	}
	r.inputs, r.misses = rowRange(r.inputs, 0, len(r.classes)), rowRange(r.misses, 0, len(r.classes))
	return r
}

func (r *regression) setWeights(x []float64) {
	for i, v := range x {
		r.weights.Data[i] = float32(v)
	}
}

func (r *regression) loss(x []float64) float64 {
	r.setWeights(x)
	matrix.MulT(r.misses, r.inputs, r.weights)
	loss, scores := weightDecay/2*floats.Dot(x, x), make([]float64, r.weights.Rows)
	for i, class := range r.classes {
		row := r.misses.Row(i)
		for c, score := range row {
			scores[c] = float64(score)
		}
		total := floats.LogSumExp(scores)
		loss += total - scores[class]
		for c, score := range scores {
			row[c] = float32(math.Exp(score - total))
		}
		dropNegligible(row)
		row[class]--
	}
	return loss
}

func (r *regression) gradient(dst, x []float64) {
	r.loss(x)
	matrix.TMul(r.weights, r.misses, r.inputs)
	for i, g := range r.weights.Data {
		dst[i] = float64(g) + weightDecay*x[i]
	}
}
