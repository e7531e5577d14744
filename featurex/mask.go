package featurex

import (
	"context"
	"errors"
	"iter"
	"math"

	"github.com/chirpline/chirpline/dsp"
	"github.com/chirpline/chirpline/matrix"
)

// Separation receives the parts of a recording as they are made. A part is an index into
// Dictionary.Parts, and the values are valid until the call returns.
type Separation struct {
	// Column gets the next column of a part's partial spectrogram.
	Column func(part int, values []float32) error
	// Samples gets a part's next samples, at the recording's own rate.
	Samples func(part int, samples []float32) error
}

// Separate splits a recording into s.Parts, in memory that hardly grows with its length. Each
// part's sound is the recording masked by that part's share of the reconstruction, so the sounds
// add up to the recording. What no atom explains goes to the common part.
func (s *Separator) Separate(ctx context.Context, r Recording, out Separation) error {
	scanned, err := s.Analysis.scan(ctx, r)
	if err != nil {
		return err
	}
	next, stop := iter.Pull2(s.partialColumns(ctx, scanned.columns, out))
	defer stop()
	m, err := newMasker(s, r.Rate, next, out)
	if err != nil {
		return err
	}
	err = r.playAt(ctx, r.Rate, func(samples []float32) error {
		m.read += len(samples)
		return m.forward.Push(samples, m.mask)
	})
	if err == nil {
		err = m.forward.Flush(m.mask)
	}
	if err != nil {
		return err
	}
	return m.advance(math.MaxInt)
}

// partialColumns yields each column's partial reconstructions, having passed them to out.
func (s *Separator) partialColumns(ctx context.Context, source columns, out Separation) iter.Seq2[*matrix.Dense, error] {
	return func(yield func(*matrix.Dense, error) bool) {
		stopped := errors.New("stopped")
		err := s.separate(ctx, source, func(parts *matrix.Dense) error {
			for part := range parts.Rows {
				if err := out.Column(part, parts.Row(part)); err != nil {
					return err
				}
			}
			if !yield(parts, nil) {
				return stopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(nil, err)
		}
	}
}

// masker applies masks, made at the dictionary's rate, to the recording at its own.
type masker struct {
	analysis Analysis
	native   dsp.Spectrogram
	forward  *dsp.STFT
	inverses []*dsp.InverseSTFT
	rowAt    []float64 // the place of each native bin among the analysis's rows
	out      Separation

	next    func() (*matrix.Dense, error, bool)
	columns int           // taken from next so far
	shares  *matrix.Dense // of the last one: parts × rows
	gains   []float32

	read, written int // samples
}

func newMasker(s *Separator, rate float64, next func() (*matrix.Dense, error, bool), out Separation) (*masker, error) {
	a := s.Analysis
	native := dsp.Spectrogram{Window: dsp.Hann, Size: nearestPowerOfTwo(float64(a.Size) * rate / a.Rate), Rate: rate}
	native.Hop = max(1, min(int(a.ColumnSeconds()*rate+0.5), native.Size/2))
	m := &masker{
		analysis: a, native: native, rowAt: dsp.PlacesAmong(a.RowHertz(), native.Frequencies()), out: out, next: next,
		shares: matrix.New(len(s.Classes)+1, a.Rows()), gains: make([]float32, native.Bins()),
	}
	for range m.shares.Rows {
		inverse, err := dsp.NewInverseSTFT(native)
		if err != nil {
			return nil, err
		}
		m.inverses = append(m.inverses, inverse)
	}
	var err error
	m.forward, err = dsp.NewSTFT(native)
	return m, err
}

// advance takes columns until the shares are those of the given one, or of the last.
func (m *masker) advance(column int) error {
	for ; m.columns <= column; m.columns++ {
		parts, err, ok := m.next()
		if !ok || err != nil {
			return err
		}
		setShares(m.shares, parts)
	}
	return nil
}

func setShares(shares, parts *matrix.Dense) {
	for row := range parts.Cols {
		total := float32(0)
		for part := range parts.Rows {
			total += parts.At(part, row)
		}
		common := float32(1)
		for part := range parts.Rows - 1 {
			share := parts.At(part, row) / max(total, negligible)
			shares.Set(part, row, share)
			common -= share
		}
		shares.Set(parts.Rows-1, row, common)
	}
}

func (m *masker) mask(column int, spectrum []complex128) error {
	seconds := float64(column*m.native.Hop+m.native.Size/2) / m.native.Rate
	nearest := math.Round((seconds - m.analysis.centre(0)) / m.analysis.ColumnSeconds())
	if err := m.advance(max(0, int(nearest))); err != nil {
		return err
	}
	var samples []float32
	for part, inverse := range m.inverses {
		shares := m.shares.Row(part)
		for bin, place := range m.rowAt {
			row := int(place)
			m.gains[bin] = shares[row] + float32(place-float64(row))*(shares[min(row+1, len(shares)-1)]-shares[row])
		}
		samples = inverse.Push(spectrum, m.gains)
		samples = samples[:min(len(samples), m.read-m.written)]
		if err := m.out.Samples(part, samples); err != nil {
			return err
		}
	}
	m.written += len(samples)
	return nil
}
