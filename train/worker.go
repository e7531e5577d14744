package train

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/chirpline/chirpline/internal/kernel"
	"github.com/chirpline/chirpline/internal/parallel"
	"github.com/chirpline/chirpline/preprocess"
	"github.com/chirpline/chirpline/recovery"
)

// Job is all that a worker needs beside the weights. It stays the same throughout a run.
type Job struct {
	Settings Settings      `json:"settings"`
	Spec     recovery.Spec `json:"spec"`
	// Sensing holds the matrices one after another, unless they are learned: then they follow the weights.
	Sensing []float32 `json:"sensing,omitempty"`
}

// WeightCount is the length of a request's weights, and of a gradient.
func (j Job) WeightCount() int {
	return j.Spec.WeightCount() + j.Spec.Cycle*j.Spec.Rows*j.Spec.Size - len(j.Sensing)
}

func (j Job) sensing(weights []float32) preprocess.Sensing {
	if j.Settings.Sensing == Learned {
		return recovery.ViewSensing(j.Spec, weights[j.Spec.WeightCount():])
	}
	return recovery.ViewSensing(j.Spec, j.Sensing)
}

// Request asks for the gradient of leaves [First, Last) of a batch.
type Request struct {
	Step        int
	Weights     []float32
	Items       []int // the whole batch
	First, Last int
}

// Worker computes gradients and validation errors on several threads, for one caller at a time.
type Worker struct {
	job     Job
	use     recovery.Use
	weights []float32
	sensing preprocess.Sensing
	loads   int // of weights, so far
	threads int

	benches parallel.Scratch[*bench]
	spare   parallel.Scratch[[]float32] // gradients

	mutex sync.Mutex
	sums  []Sum // finished subtrees
}

// bench is what one thread works with. Each packs the weights for itself: that takes no longer,
// and leaves them in its own core's cache.
type bench struct {
	loader
	plan   *recovery.Plan
	loads  int // the worker's, when plan was loaded
	tape   recovery.Tape
	slopes []float64
}

// NewWorker returns a worker for a job. With threads at zero it uses every core.
func NewWorker(job Job, threads int) (*Worker, error) {
	settings, err := job.Settings.Resolve(1)
	if err != nil {
		return nil, err
	}
	job.Settings = settings
	if err := job.Spec.Validate(); err != nil {
		return nil, err
	}
	use, values := recovery.ForGradient, job.Spec.Cycle*job.Spec.Rows*job.Spec.Size
	if settings.Sensing == Learned {
		use, values = recovery.ForSensingGradient, 0
	}
	if len(job.Sensing) != values {
		return nil, fmt.Errorf("the job has %d sensing values, but needs %d", len(job.Sensing), values)
	}
	return &Worker{job: job, use: use, threads: threads}, nil
}

func (w *Worker) load(weights []float32) error {
	if len(weights) != w.job.WeightCount() {
		return fmt.Errorf("got %d weights, but the network has %d", len(weights), w.job.WeightCount())
	}
	w.weights, w.sensing = weights, w.job.sensing(weights)
	w.loads++
	return nil
}

// takeBench returns an empty bench that holds the present weights.
func (w *Worker) takeBench() *bench {
	b := w.benches.Take(func() *bench { return &bench{plan: recovery.NewPlan(w.job.Spec, w.use)} })
	if b.loads != w.loads {
		b.plan.Load(w.weights, w.sensing)
		b.loads = w.loads
	}
	b.reset()
	return b
}

func (b *bench) errors() []float64 { return b.tape.Errors(b.plan, b.measured, b.frames) }

// Gradient returns one sum for each whole subtree of the requested leaves, in order.
// They are valid until the next call.
func (w *Worker) Gradient(ctx context.Context, data Examples, r Request) ([]Sum, error) {
	leaves := Leaves(len(r.Items))
	if r.First < 0 || r.First >= r.Last || r.Last > leaves {
		return nil, fmt.Errorf("leaves %d to %d are not among the batch's %d", r.First, r.Last, leaves)
	}
	if err := w.load(r.Weights); err != nil {
		return nil, err
	}
	for _, s := range w.sums {
		w.spare.Return(s.Gradient)
	}
	w.sums = w.sums[:0]
	// The first leaves lie nearest the root, so ending with them leaves least to add while threads idle.
	err := parallel.For(ctx, w.threads, r.Last-r.First, func(_, i int) error {
		sum, err := w.leaf(ctx, data, r, r.Last-1-i)
		if err == nil {
			w.merge(leaves, sum)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(w.sums, func(a, b Sum) int { return a.First - b.First })
	return slices.Clone(w.sums), nil
}

func (w *Worker) leaf(ctx context.Context, data Examples, r Request, leaf int) (Sum, error) {
	first, end := leafItems(len(r.Items), leaf)
	b := w.takeBench()
	defer w.benches.Return(b)
	for position := first; position < end; position++ {
		if err := b.addTraining(ctx, w.job.Settings, w.sensing, data, r.Items[position], r.Step*len(r.Items)+position); err != nil {
			return Sum{}, err
		}
	}
	sum, share := Sum{First: leaf, Last: leaf + 1}, 1/float64(len(r.Items))
	b.slopes = b.slopes[:0]
	for _, squaredError := range b.errors() {
		loss, slope := w.job.Settings.objective(squaredError)
		sum.Loss += share * loss
		b.slopes = append(b.slopes, share*slope)
	}
	sum.Gradient = w.spare.Take(func() []float32 { return make([]float32, w.job.WeightCount()) })
	b.tape.Backward(b.slopes, b.frames, sum.Gradient)
	return sum, nil
}

// merge climbs the tree for as long as the sibling is finished, adding outside the lock.
func (w *Worker) merge(leaves int, s Sum) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for other, ok := takeSibling(leaves, &w.sums, s); ok; other, ok = takeSibling(leaves, &w.sums, s) {
		w.mutex.Unlock()
		s.absorb(other)
		w.spare.Return(other.Gradient)
		w.mutex.Lock()
	}
	w.sums = append(w.sums, s)
}

// Losses returns each item's mean squared error in the network's units, without augmentation.
func (w *Worker) Losses(ctx context.Context, data Examples, weights []float32, items []int) ([]float64, error) {
	if err := w.load(weights); err != nil {
		return nil, err
	}
	losses := make([]float64, len(items))
	groups := (len(items) + kernel.TileRows - 1) / kernel.TileRows
	err := parallel.For(ctx, w.threads, groups, func(_, group int) error {
		b, first := w.takeBench(), group*kernel.TileRows
		defer w.benches.Return(b)
		for _, item := range items[first:min(first+kernel.TileRows, len(items))] {
			if err := b.addValidation(ctx, w.job.Settings, w.sensing, data, item); err != nil {
				return err
			}
		}
		copy(losses[first:], b.errors())
		return nil
	})
	return losses, err
}
