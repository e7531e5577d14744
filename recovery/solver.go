package recovery

import (
	"context"
	"fmt"
	"sync"

	"github.com/chirpline/chirpline/internal/kernel"
	"github.com/chirpline/chirpline/internal/parallel"
	"github.com/chirpline/chirpline/matrix"
	"github.com/chirpline/chirpline/preprocess"
)

// Solver recovers frames from their measurements alone. Each input has any number of columns and
// starts at phase 0 of the sensing cycle. A Solver is safe for concurrent use.
type Solver interface {
	Recover(ctx context.Context, measured []*matrix.Dense) ([]*matrix.Dense, error)
}

// blockSolver cuts inputs into blocks about as long as a training frame, and solves groups of
// blocks on several threads.
type blockSolver struct {
	spec    Spec
	threads int
	plan    func() *Plan
	solve   func(*Tape)
	tapes   parallel.Scratch[*Tape]
}

// block is a run of one input's columns, from start. It gives columns [first, end) of the output.
type block struct {
	measured          *matrix.Dense
	out               func() *matrix.Dense
	start, first, end int
}

func newBlockSolver(w *Weights, sensing preprocess.Sensing, threads int, solve func(*Tape)) Solver {
	s := &blockSolver{spec: w.Spec, threads: parallel.Threads(threads), solve: solve}
	s.plan = sync.OnceValue(func() *Plan {
		plan := NewPlan(w.Spec, ForRecovery)
		plan.Load(w.Data, sensing)
		return plan
	})
	return s
}

func (s *blockSolver) Recover(ctx context.Context, measured []*matrix.Dense) ([]*matrix.Dense, error) {
	var blocks []block
	outputs := make([]func() *matrix.Dense, len(measured))
	for i, m := range measured {
		if m.Rows != s.spec.Rows {
			return nil, fmt.Errorf("measurements have %d rows, but the model takes %d", m.Rows, s.spec.Rows)
		}
		// The thread that fills a frame makes it, so that clearing the memory is shared out too.
		outputs[i] = sync.OnceValue(func() *matrix.Dense { return matrix.New(s.spec.Size, m.Cols) })
		blocks = s.cut(blocks, m, outputs[i])
	}
	groups, plan := s.group(blocks), s.plan()
	err := parallel.For(ctx, s.threads, len(groups), func(_, i int) error {
		inputs := make([]*matrix.Dense, len(groups[i]))
		for j, b := range groups[i] {
			inputs[j] = b.measured
		}
		tape := s.tapes.Take(func() *Tape { return new(Tape) })
		defer s.tapes.Return(tape)
		tape.load(plan, inputs)
		s.solve(tape)
		for j, b := range groups[i] {
			tape.store(j, b.first-b.start, columnRange(b.out(), b.first, b.end))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	frames := make([]*matrix.Dense, len(measured))
	for i, output := range outputs {
		frames[i] = output()
	}
	return frames, nil
}

// cut appends the blocks of one input. They overlap, because a block's edges lack context, and
// they start at multiples of the cycle.
func (s *blockSolver) cut(blocks []block, measured *matrix.Dense, out func() *matrix.Dense) []block {
	const shortest, overlap = 128, 16
	total, cycle := measured.Cols, s.spec.Cycle
	margin := roundUp(overlap, cycle)
	length := roundUp(max(s.spec.Size, shortest, 4*margin), cycle)
	for done := 0; done < total; {
		start := min(max(done-margin, 0), roundUp(max(total-length, 0), cycle))
		end := min(start+length, total)
		keep := end
		if end < total {
			keep -= margin
		}
		blocks = append(blocks, block{measured: columnRange(measured, start, end), out: out, start: start, first: done, end: keep})
		done = keep
	}
	return blocks
}

// group gathers neighbouring blocks of equal length, so that every thread gets the same share.
func (s *blockSolver) group(blocks []block) [][]block {
	const largestGroup = 5 * kernel.TileRows
	var groups [][]block
	for len(blocks) > 0 {
		run := 1
		for run < len(blocks) && blocks[run].measured.Cols == blocks[0].measured.Cols {
			run++
		}
		count := min(run, roundUp((run+largestGroup-1)/largestGroup, s.threads))
		for i := range count {
			groups = append(groups, blocks[i*run/count:(i+1)*run/count])
		}
		blocks = blocks[run:]
	}
	return groups
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
