package featurex

import (
	"context"
	"errors"
	"fmt"

	"github.com/chirpline/chirpline/dsp"
	"github.com/chirpline/chirpline/matrix"
)

// Analysis turns recordings into the spectrograms that dictionaries describe. Every window that
// touches the signal gives a column, as in dsp.STFT. Power is taken relative to the recording's
// peak, so the level of a recording changes nothing.
type Analysis struct {
	dsp.Spectrogram
	Scale string `json:"scale"` // Power, or Log for log(1 + 10⁴·power)
}

// Validate says what, if anything, is out of range.
func (a Analysis) Validate() error {
	if a.Scale != Power && a.Scale != Log {
		return fmt.Errorf("the scale %q is neither %s nor %s", a.Scale, Power, Log)
	}
	if !(a.Rate > 0) {
		return fmt.Errorf("%g is no sample rate", a.Rate)
	}
	return a.Spectrogram.Validate()
}

// RowHertz returns the centre frequency of each row.
func (a Analysis) RowHertz() []float64 { return a.Frequencies() }

// ColumnSeconds returns the time from one column to the next.
func (a Analysis) ColumnSeconds() float64 { return float64(a.Hop) / a.Rate }

// centre returns the time of a column's middle.
func (a Analysis) centre(column float64) float64 {
	return ((column-float64(a.LeadingColumns()))*float64(a.Hop) + float64(a.Size)/2) / a.Rate
}

// Whole returns a recording's spectrogram.
func (a Analysis) Whole(ctx context.Context, r Recording) (*matrix.Dense, error) {
	r, err := a.prepare(ctx, r)
	if err != nil {
		return nil, err
	}
	spectrogram, err := a.wholePower(ctx, r)
	if err != nil {
		return nil, err
	}
	a.scale(spectrogram, a.references(appendPeaks(nil, spectrogram)))
	return spectrogram, nil
}

// prepare removes an offset before a logarithmic spectrogram. Plain power is left as the paper has it.
func (a Analysis) prepare(ctx context.Context, r Recording) (Recording, error) {
	if a.Scale == Power {
		return r, nil
	}
	return r.centred(ctx)
}

func (a Analysis) wholePower(ctx context.Context, r Recording) (*matrix.Dense, error) {
	var data []float32
	_, err := a.power(ctx, r, func(block *matrix.Dense) error {
		data = append(data, block.Data...)
		return nil
	})
	return matrix.From(len(data)/a.Rows(), a.Rows(), data), err
}

// scan is a long recording's spectrogram, computed block by block whenever it is read.
type scan struct {
	columns
	peaks      []float32 // the highest power in each column
	references []float32
	seconds    float64
}

// scan reads a recording that a dictionary is applied to, for its levels. The columns are those of Whole.
func (a Analysis) scan(ctx context.Context, r Recording) (scan, error) {
	r, err := a.prepare(ctx, r)
	if err != nil {
		return scan{}, err
	}
	var peaks []float32
	samples, err := a.power(ctx, r, func(block *matrix.Dense) error {
		peaks = appendPeaks(peaks, block)
		return nil
	})
	if errors.Is(err, dsp.ErrRates) {
		err = fmt.Errorf("its rate does not suit this dictionary, so learn one from recordings like it (builtin:chirps are at 1 Hz): %w", err)
	}
	if err != nil {
		return scan{}, err
	}
	references := a.references(peaks)
	read := func(emit func(*matrix.Dense) error) error {
		left := references
		_, err := a.power(ctx, r, func(block *matrix.Dense) error {
			if block.Rows > len(left) {
				return errChanged
			}
			a.scale(block, left)
			left = left[block.Rows:]
			return emit(block)
		})
		if err == nil && len(left) > 0 {
			return errChanged
		}
		return err
	}
	return scan{read, peaks, references, float64(samples) / a.Rate}, nil
}

var errChanged = errors.New("the recording changed while it was being read")

// power emits the unscaled columns and returns the number of samples.
func (a Analysis) power(ctx context.Context, r Recording, emit func(*matrix.Dense) error) (int, error) {
	analyzer, err := dsp.NewAnalyzer(a.Spectrogram)
	if err != nil {
		return 0, err
	}
	analyzer.Push(make([]float32, a.LeadingColumns()*a.Hop))
	count := 0
	err = r.playAt(ctx, a.Rate, func(samples []float32) error {
		count += len(samples)
		return emit(analyzer.Push(samples))
	})
	if err != nil {
		return 0, err
	}
	if count == 0 {
		return 0, errors.New("the recording holds no samples")
	}
	return count, emit(analyzer.Push(make([]float32, a.Size-1)))
}
