package chirpline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/chirpline/chirpline/evaluate"
	"github.com/chirpline/chirpline/internal/output"
	"github.com/chirpline/chirpline/matrix"
	"github.com/chirpline/chirpline/recovery"
	"github.com/chirpline/chirpline/schema"
)

// RecoverOptions adjusts recovery. The zero value is the trained network on all cores.
type RecoverOptions struct {
	// Method is one of [evaluate.RecoveryMethods].
	Method string
	// Threads limits the cores used.
	Threads int
	// Progress, if not nil, is told the number of further columns that are done.
	Progress func(columns int)
}

// Recover returns the frame behind measurements of Rows rows and any number of
// columns, the first of them made with the first sensing matrix. The values are not clipped.
func (m *Model) Recover(ctx context.Context, measured *matrix.Dense, o RecoverOptions) (*matrix.Dense, error) {
	block := schema.Block{Values: measured}
	if err := checkValues(block, m.Rows()); err != nil {
		return nil, err
	}
	var parts []schema.Block
	err := m.recoverBlocks(ctx, func(yield func(schema.Block, error) bool) { yield(block, nil) }, o, func(part schema.Block) error {
		parts = append(parts, part)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return schema.Join(parts).Values, nil
}

// RecoverFile recovers every item in a file of measurements (.npy, CSV, Arrow
// or Parquet), in bounded memory, and writes them as [Model.MeasureFiles] does.
// It refuses a table that is tagged as made with other sensing matrices.
func (m *Model) RecoverFile(ctx context.Context, measurements, out string, o RecoverOptions) error {
	format := output.MatrixOptions{Table: schema.Recovered, Meta: m.tag(), Shading: output.Brightness}
	if m.Spectrogram() {
		format.Shading = output.Decibels
	}
	file, err := output.CreateMatrices(out, format, m.path, measurements)
	if err != nil {
		return err
	}
	defer file.Discard()
	input, err := openFile(measurements)
	if err != nil {
		return err
	}
	defer input.close()
	found, err := m.openMeasurements(input)
	if err == nil {
		if found.stacked {
			file.Stack()
		}
		err = m.recoverBlocks(ctx, found.blocks, o, file.Write)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", measurements, err)
	}
	return file.Commit()
}

func (m *Model) openMeasurements(input *content) (arrays, error) {
	if input.Size() == 0 {
		return arrays{}, errors.New("the file is empty")
	}
	if !input.holdsNumbers() {
		return arrays{}, errors.New("not measurements: expected .npy, CSV, Arrow or Parquet")
	}
	found, err := input.arrays(m.Rows())
	if tag, own := found.meta[schema.SensingKey], m.tag()[schema.SensingKey]; tag != "" && tag != own {
		return arrays{}, fmt.Errorf("%w (%.12q) than the model's (%.12q)", ErrOtherSensing, tag, own)
	}
	return found, err
}

// recoverBlocks passes the recovery of each item to emit, in order. Short items
// are solved several at once, which fills the kernels; long ones are streamed.
func (m *Model) recoverBlocks(ctx context.Context, measured blocks, o RecoverOptions, emit func(schema.Block) error) error {
	solver, err := evaluate.NewSolver(cmp.Or(o.Method, evaluate.Network), m.trained, o.Threads)
	if err != nil {
		return err
	}
	pull, stop := iter.Pull2(measured)
	defer stop()
	job := recovering{solver: solver, cycle: m.trained.Spec.Cycle, pull: pull, emit: emit, progress: o.Progress}
	for job.advance(); job.err == nil; {
		first := job.advance()
		if first.Values.Cols <= blockColumns && !job.continues() {
			err = job.hold(ctx, first)
		} else if err = job.flush(ctx); err == nil {
			err = job.stream(ctx, first)
		}
		if err != nil {
			return err
		}
	}
	if !errors.Is(job.err, errNoMoreBlocks) {
		return job.err
	}
	return job.flush(ctx)
}

// errNoMoreBlocks is not io.EOF, which may be wrapped in the error of a damaged file.
var errNoMoreBlocks = errors.New("no more blocks")

// recovering is the state of one recoverBlocks.
type recovering struct {
	solver   recovery.Solver
	cycle    int
	emit     func(schema.Block) error
	progress func(columns int)

	pull  func() (schema.Block, error, bool)
	ahead schema.Block // the next block, if err is nil
	err   error

	held    []schema.Block // whole items that wait to be solved together
	columns int            // of held
}

// advance returns the block ahead and reads the one after it.
func (j *recovering) advance() schema.Block {
	block := j.ahead
	var more bool
	if j.ahead, j.err, more = j.pull(); !more {
		j.err = errNoMoreBlocks
	}
	return block
}

// continues reports whether the block ahead belongs to the item before it.
func (j *recovering) continues() bool { return j.err == nil && j.ahead.Start > 0 }

func (j *recovering) hold(ctx context.Context, item schema.Block) error {
	j.held = append(j.held, item)
	if j.columns += item.Values.Cols; j.columns < 3*blockColumns {
		return nil
	}
	return j.flush(ctx)
}

func (j *recovering) flush(ctx context.Context) error {
	if len(j.held) == 0 {
		return nil
	}
	measured := make([]*matrix.Dense, len(j.held))
	for i, item := range j.held {
		measured[i] = item.Values
	}
	frames, err := j.solver.Recover(ctx, measured)
	for i := 0; err == nil && i < len(frames); i++ {
		err = j.deliver(schema.Block{Name: j.held[i].Name, Values: frames[i]})
	}
	j.held, j.columns = nil, 0
	return err
}

func (j *recovering) stream(ctx context.Context, first schema.Block) error {
	start, begun := 0, false
	next := func() (*matrix.Dense, error) {
		switch {
		case !begun:
			begun = true
			return first.Values, nil
		case j.continues():
			return j.advance().Values, nil
		default:
			return nil, io.EOF // the caller reports any error in j.err
		}
	}
	return recovery.Stream(ctx, j.solver, j.cycle, next, func(columns *matrix.Dense) error {
		block := schema.Block{Name: first.Name, Start: start, Values: columns}
		start += columns.Cols
		return j.deliver(block)
	})
}

func (j *recovering) deliver(block schema.Block) error {
	if err := checkResult(block.Values); err != nil {
		return err
	}
	if j.progress != nil {
		j.progress(block.Values.Cols)
	}
	return j.emit(block)
}
