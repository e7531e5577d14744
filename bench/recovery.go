package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/chirpline/chirpline/matrix"
	"github.com/chirpline/chirpline/preprocess"
	"github.com/chirpline/chirpline/recovery"
	"github.com/chirpline/chirpline/train"
)

// network makes a model of some shape, and a batch of measurements for it.
type network func(context.Context, shape) (*recovery.Model, []*matrix.Dense, error)

func recoveryRow(name, kind string, s shape, ratio float64, prepare network) row {
	var model *recovery.Model
	var measured []*matrix.Dense
	inputs, states := s.flops()
	return row{
		name: name, work: fmt.Sprintf("recovery with %s, %s", kind, s), peer: "JAX", unit: "frames",
		flops: inputs + states, goal: goal{ratio: ratio},
		round: func(ctx context.Context, l *lab) (out sample, err error) {
			if model == nil {
				if model, measured, err = prepare(ctx, s); err != nil {
					return out, err
				}
			}
			solver := model.Network(0)
			seconds, err := medianSeconds(func() error {
				_, err := solver.Recover(ctx, measured)
				return err
			})
			if out.ours = seconds / float64(s.batch); err == nil {
				out.peer, err = s.timePeer(ctx, l, "recover")
			}
			return out, err
		},
	}
}

// denseNetwork draws weights and inputs as the peer does, so that hardly a state is zero.
func denseNetwork(_ context.Context, s shape) (*recovery.Model, []*matrix.Dense, error) {
	rng := rand.New(rand.NewPCG(1, 1))
	fill := func(values []float32, mean, deviation float64) {
		for i := range values {
			values[i] = float32(mean + deviation*rng.NormFloat64())
		}
	}
	spec := recovery.Spec{Size: s.size, Rows: s.rows(), Cycle: 1, Layers: s.layers, Passes: 1, Gain: 1, Deviation: 1}
	weights := recovery.NewWeights(spec)
	fill(weights.Data, 0, 0.3/math.Sqrt(float64(s.size)))
	for layer := range s.layers {
		fill(weights.V(0, layer), 0, 0.3/math.Sqrt(float64(s.rows())))
		fill(weights.B(0, layer), 0.01, 0)
	}
	measured := make([]*matrix.Dense, s.batch)
	for i := range measured {
		measured[i] = matrix.New(s.rows(), s.size)
		fill(measured[i].Data, 0, 1)
	}
	return &recovery.Model{Spec: spec, Sensing: preprocess.RandomSensing(s.rows(), s.size, 1, 1), Weights: weights}, measured, nil
}

// sparseNetwork trains the default spectrogram model for a short while, and
// returns measurements of frames that it has not seen.
func sparseNetwork(ctx context.Context, s shape) (*recovery.Model, []*matrix.Dense, error) {
	const items, steps = 512, 600
	settings, err := train.Settings{Spectrogram: true, Size: s.size, Rows: s.rows(), Layers: s.layers, Batch: 12, Steps: steps, ValidateEvery: steps}.Resolve(items)
	if err != nil {
		return nil, nil, err
	}
	sensing := train.NewSensing(settings)
	examples, err := draw(ctx, "builtin:sinusoids", sensing, items+2*s.batch)
	if err != nil {
		return nil, nil, err
	}
	taught, validation, unseen := examples[:items], examples[items:][:s.batch], examples[items+s.batch:]
	state, err := train.Start(ctx, settings, sensing, taught, nil)
	if err != nil {
		return nil, nil, err
	}
	worker, err := train.NewWorker(state.Job(), 0)
	if err != nil {
		return nil, nil, err
	}
	if err := train.Run(ctx, state, train.Local{Worker: worker, Train: taught, Validation: validation}, train.Options{TrainItems: items}); err != nil {
		return nil, nil, err
	}
	var measured []*matrix.Dense
	for _, example := range unseen {
		measured = append(measured, example.Measured)
	}
	return state.Best(), measured, nil
}
