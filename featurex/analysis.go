package featurex

import (
	"context"
	"errors"
	"fmt"
	"slices"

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

const (
	logGain = 1e4
	// negligible values become zero, because their products would be denormal and slow.
	negligible = 1e-9
	// peakReach is how many columns either way a logarithmic spectrogram looks for its peak.
	peakReach = 200
	// mostLift is how far, in power, that peak may lie below the whole recording's.
	mostLift = 1e6
)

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

// margin counts the columns that start before the signal.
func (a Analysis) margin() int { return (a.Size - 1) / a.Hop }

// centre returns the time of a column's middle.
func (a Analysis) centre(column float64) float64 {
	return ((column-float64(a.margin()))*float64(a.Hop) + float64(a.Size)/2) / a.Rate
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

// columns passes a spectrogram to emit in consecutive blocks.
type columns func(emit func(block *matrix.Dense) error) error

func columnsOf(spectrogram *matrix.Dense) columns {
	return func(emit func(*matrix.Dense) error) error { return emit(spectrogram) }
}

// scan is a long recording's spectrogram, computed block by block whenever it is read.
type scan struct {
	columns
	peaks      []float32 // the highest power in each column
	references []float32
	seconds    float64
}

// scan reads the recording for its levels. The columns are those of Whole.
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
	analyzer.Push(make([]float32, a.margin()*a.Hop))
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

func appendPeaks(peaks []float32, power *matrix.Dense) []float32 {
	for t := range power.Rows {
		peaks = append(peaks, slices.Max(power.Row(t)))
	}
	return peaks
}

// references returns the power that each column is measured against. For a short clip that is
// its peak. In a long recording a quiet event must look as it would in a clip of its own, so
// the peak nearby serves, unless that would lift the background out of the logarithm's floor.
func (a Analysis) references(peaks []float32) []float32 {
	sorted := slices.Sorted(slices.Values(peaks))
	least := sorted[len(sorted)-1]
	if a.Scale == Log {
		least = min(least, max(least/mostLift, logGain*sorted[len(sorted)/10]))
	}
	references := make([]float32, len(peaks))
	var falling []int // the columns in reach that no later one exceeds
	for t, next := 0, 0; t < len(peaks); t++ {
		for ; next < min(t+peakReach+1, len(peaks)); next++ {
			for len(falling) > 0 && peaks[falling[len(falling)-1]] <= peaks[next] {
				falling = falling[:len(falling)-1]
			}
			falling = append(falling, next)
		}
		if falling[0] < t-peakReach {
			falling = falling[1:]
		}
		references[t] = max(least, peaks[falling[0]])
	}
	return references
}

func (a Analysis) scale(power *matrix.Dense, references []float32) {
	for t := range power.Rows {
		if references[t] == 0 {
			continue
		}
		column := power.Row(t)
		for i, p := range column {
			column[i] = p / references[t]
		}
		dropNegligible(column)
		if a.Scale == Log {
			dsp.LogCompress(column, logGain)
		}
	}
}

func dropNegligible(values []float32) {
	for i, v := range values {
		if v < negligible {
			values[i] = 0
		}
	}
}

// teaching returns the part of a spectrogram that training windows are drawn from: the columns
// wholly inside the signal for power, as in the paper, and otherwise all of them with silence
// around, so that atoms learn how sounds begin and end. It is at least a window wide.
func (a Analysis) teaching(spectrogram *matrix.Dense, width int) *matrix.Dense {
	if inside := spectrogram.Rows - 2*a.margin(); a.Scale == Power && inside >= width {
		return spectrogram.Slice(a.margin(), a.margin()+inside, 0, spectrogram.Cols)
	}
	padded := matrix.New(spectrogram.Rows+width/2*2, spectrogram.Cols)
	padded.Slice(width/2, width/2+spectrogram.Rows, 0, spectrogram.Cols).Copy(spectrogram)
	return padded
}
