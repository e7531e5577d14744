package lasso

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/chirpline/chirpline/matrix"
)

const (
	// penaltyShare is τ as a share of max|Xᵀy|.
	penaltyShare = 0.01
	// silence is the τ below which a window is zero. Without it the prediction
	// would decay into denormals during a long pause.
	silence = 1e-100
	// anchorWeight and maxAnchors govern solveUnpredicted.
	anchorWeight = 1e-5
	maxAnchors   = 500
)

// stream slides a window along one frame.
type stream struct {
	*Homotopy
	*window
	columns  table     // the measurements, a row per column of the frame
	previous []float64 // the coefficients of the column before the window
	level    float64   // the unit in which reweighting takes coefficients
}

func (h *Homotopy) newStream(columns table) *stream {
	size := h.sensing.Size()
	s := &stream{Homotopy: h, window: newWindow(size, columns.cols), columns: columns, previous: make([]float64, size), level: 1}
	if energy := matrix.Dot64(columns.data, columns.data); h.options.AnyLevel && energy > 0 {
		s.level = h.gain * math.Sqrt(energy/float64(len(columns.data)))
	}
	return s
}

// run recovers the columns from first on. If first is not 0, previous must hold
// the column before it.
func (s *stream) run(ctx context.Context, recovered table, first int) error {
	width := min(span, s.columns.rows-first)
	if width == 0 {
		return nil
	}
	predicted := newCoupling(width, predictionWeight)
	last := s.columns.rows - width
	for t := first; t <= last; t++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if t > first {
			s.slide()
		}
		if err := s.solveAt(t, width, predicted); err != nil {
			return err
		}
		s.basis.combine(recovered.row(t), block(s.h, 0))
	}
	for c := 1; c < width; c++ {
		s.basis.combine(recovered.row(last+c), block(s.h, c))
	}
	return nil
}

// slide shifts the solution by a column, repeating the last, to guess the next.
func (s *stream) slide() {
	copy(s.previous, block(s.h, 0))
	copy(s.h, s.h[s.size:])
}

// solveAt solves the window that starts at column t, from the guess in h.
func (s *stream) solveAt(t, width int, predicted *coupling) error {
	for c := range span {
		s.sensors[c] = &s.phases[(t+c)%len(s.sensing)]
		if c < width {
			s.sensors[c].rows.combine(block(s.target, c), s.columns.row(t+c))
		}
	}
	floats.Scale(s.gain, s.target)
	matrix.Axpy64(block(s.target, 0), predictionWeight, s.previous)
	s.tau = penaltyShare * floats.Norm(s.target, math.Inf(1))
	if s.tau < silence {
		clear(s.h)
		return nil
	}
	s.weigh()
	if t == 0 {
		return s.solveUnpredicted(width)
	}
	s.coupling = predicted
	return s.solve()
}

// weigh sets the weights from the guess in h.
func (s *stream) weigh() {
	var beta float64
	if sum := floats.Norm(s.h, 1); s.options.Reweight && sum > silence {
		beta = float64(s.rows) * matrix.Dot64(s.h, s.h) / (sum * sum)
	}
	for k, h := range s.h {
		s.weight[k] = s.tau / (beta*math.Abs(h)/s.level + 1)
	}
}

// solveUnpredicted solves a window whose first column has no prediction, which
// leaves the coupling singular. It ties that column weakly to its own last
// estimate until the tie pulls no more: the proximal point method, whose fixed
// point is the optimum of the untied problem.
func (s *stream) solveUnpredicted(width int) error {
	s.coupling = newCoupling(width, anchorWeight)
	anchor, first, target := make([]float64, s.size), block(s.h, 0), block(s.target, 0)
	for range maxAnchors {
		if err := s.solve(); err != nil {
			return err
		}
		settled := anchorWeight*floats.Distance(first, anchor, math.Inf(1)) <= tolerance*s.tau
		matrix.Axpy64(target, -anchorWeight, anchor)
		if settled {
			return nil
		}
		copy(anchor, first)
		matrix.Axpy64(target, anchorWeight, anchor)
	}
	return ErrNoConvergence
}
