// Package lasso recovers frames by ℓ1 minimisation, with no training: streaming
// ℓ1-homotopy in wavelets, and non-negative ℓ1 in the identity basis. Both follow
// a piecewise linear path to the exact solution, in float64.
package lasso

import (
	"context"
	"errors"
	"fmt"

	"github.com/chirpline/chirpline/internal/parallel"
	"github.com/chirpline/chirpline/matrix"
	"github.com/chirpline/chirpline/preprocess"
)

// ErrNoConvergence is returned in place of an answer that is not optimal.
var ErrNoConvergence = errors.New("the ℓ1 solver did not reach the optimum")

// recoverEach checks the measurements and solves the frames side by side.
func recoverEach(ctx context.Context, sensing preprocess.Sensing, threads int, measured []*matrix.Dense,
	solve func(i int, columns, recovered table) error,
) ([]*matrix.Dense, error) {
	frames := make([]*matrix.Dense, len(measured))
	err := parallel.For(ctx, threads, len(measured), func(_, i int) error {
		if measured[i].Rows != sensing.Rows() {
			return fmt.Errorf("frame %d has %d measurements a column, but the sensing makes %d", i+1, measured[i].Rows, sensing.Rows())
		}
		if !measured[i].Finite() {
			return fmt.Errorf("frame %d has a measurement that is NaN or infinite", i+1)
		}
		columns := columnsOf(measured[i])
		recovered := newTable(columns.rows, sensing.Size())
		if err := solve(i, columns, recovered); err != nil {
			return fmt.Errorf("frame %d: %w", i+1, err)
		}
		frames[i] = recovered.asColumns()
		return nil
	})
	if err != nil {
		return nil, err
	}
	return frames, nil
}
