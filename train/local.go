package train

import (
	"context"
)

// Frames is a set of examples in memory.
type Frames []Example

// Len returns the number of examples.
func (f Frames) Len() int { return len(f) }

// Example returns example i.
func (f Frames) Example(_ context.Context, i int) (Example, error) { return f[i], nil }

// Local is the Pool of one worker in this process.
type Local struct {
	Worker            *Worker
	Train, Validation Examples
}

// Gradient computes every leaf.
func (l Local) Gradient(ctx context.Context, r Request) (Sum, error) {
	sums, err := l.Worker.Gradient(ctx, l.Train, r)
	if err != nil {
		return Sum{}, err
	}
	return Reduce(Leaves(len(r.Items)), sums)
}

// Losses scores every validation item.
func (l Local) Losses(ctx context.Context, weights []float32) ([]float64, error) {
	items := make([]int, l.Validation.Len())
	for i := range items {
		items[i] = i
	}
	return l.Worker.Losses(ctx, l.Validation, weights, items)
}
