// Package chirpline applies what `chirpline run` has learned to new data.
//
// A [Model] measures frames as a compressive sensor would, recovers frames from
// such measurements, and scores itself on a set. A frame has [Model.Size] rows
// and a column for each time step; its measurements have [Model.Rows] rows and
// the same columns. The calls take matrices in memory or files of any length,
// and the commands of the same names are thin wrappers around them.
//
// Nothing here starts a broker or needs a run's output folder: model.arrow is enough.
package chirpline

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"

	"github.com/chirpline/chirpline/matrix"
	"github.com/chirpline/chirpline/recovery"
	"github.com/chirpline/chirpline/schema"
)

// The reasons for which a model refuses its input.
var (
	ErrShape        = errors.New("wrong shape")
	ErrNotFinite    = errors.New("not a finite number")
	ErrOtherSensing = errors.New("made with another sensing matrix")
)

// maxModelBytes is above the size of any model within recovery's limits.
const maxModelBytes = 2 << 30

// Model is a trained recovery network with its sensing matrices. It is safe for concurrent use.
type Model struct {
	trained *recovery.Model
	path    string
	hop     int // of the spectrograms it was trained on; 0 if fitted to each clip
}

// LoadModel reads and verifies the model.arrow of a run.
func LoadModel(path string) (*Model, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() || info.Size() > maxModelBytes {
		return nil, fmt.Errorf("%s: not a model: name a run's model.arrow", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	trained, meta, err := schema.UnmarshalModel(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	model := &Model{trained: trained, path: path}
	if hop, given := meta[schema.HopKey]; given {
		if model.hop, err = strconv.Atoi(hop); err != nil {
			return nil, fmt.Errorf("%s: hop: %w", path, err)
		}
	}
	return model, nil
}

// Size is the number of rows of a frame.
func (m *Model) Size() int { return m.trained.Spec.Size }

// Rows is the number of samples taken of each column.
func (m *Model) Rows() int { return m.trained.Spec.Rows }

// Spectrogram reports whether the model was trained on power spectrograms, and
// so works at any signal level. Other models expect brightness from 0 to 1.
func (m *Model) Spectrogram() bool { return m.trained.Spec.Spectrogram }

// checkValues refuses a block that has not the wanted number of rows, or holds NaN or infinity.
func checkValues(block schema.Block, rows int) error {
	values := block.Values
	if err := checkShape(values.Rows, values.Cols, rows); err != nil {
		return err
	}
	if isFinite(values.Energy()) {
		return nil
	}
	for i := range values.Rows * values.Cols {
		if row, col := i/values.Cols, i%values.Cols; !isFinite(float64(values.At(row, col))) {
			return fmt.Errorf("row %d, column %d: %v is %w", row, block.Start+col, values.At(row, col), ErrNotFinite)
		}
	}
	return nil
}

func checkShape(rows, cols, want int) error {
	if rows == want && cols > 0 {
		return nil
	}
	hint := ""
	if cols == want {
		hint = "; is it transposed?"
	}
	return fmt.Errorf("%w: %d×%d, where the model takes %d rows and a column for each time step%s", ErrShape, rows, cols, want, hint)
}

// checkResult refuses a result that overflowed.
func checkResult(result *matrix.Dense) error {
	if !isFinite(result.Energy()) {
		return fmt.Errorf("the result is %w: the input's values are too large for float32", ErrNotFinite)
	}
	return nil
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
