package recovery

import (
	"fmt"
	"math"

	"github.com/chirpline/chirpline/matrix"
)

// Limits on a network's shape.
const (
	MaxSize    = 2048
	MaxCycle   = 64
	MaxLayers  = 64
	MaxWeights = 1 << 26
)

// Spec is a network's shape and the units it works in.
type Spec struct {
	Size  int `json:"size"`  // N, the length of a column and of a state
	Rows  int `json:"rows"`  // M, the samples taken of a column
	Cycle int `json:"cycle"` // sensing matrices in the cycle; each has weights of its own
	// Layers are shared evenly among Passes over time, which alternate in direction.
	Layers      int  `json:"layers"`
	Passes      int  `json:"passes"`
	NonNegative bool `json:"non_negative"` // one-sided thresholds, and output of zero or more

	// The network sees (value − Mean)·Gain, whose typical size is Deviation. For a Spectrogram,
	// Mean is zero and Gain is divided by the RMS of the block's measurements, so any level works.
	Spectrogram bool    `json:"spectrogram"`
	Mean        float32 `json:"mean"`
	Gain        float32 `json:"gain"`
	Deviation   float32 `json:"deviation"`
}

// Validate reports a shape that is impossible or past the limits.
func (s Spec) Validate() error {
	for _, field := range []struct {
		name        string
		value, most int
	}{
		{"size", s.Size, MaxSize}, {"rows", s.Rows, s.Size}, {"cycle", s.Cycle, MaxCycle},
		{"layers", s.Layers, MaxLayers}, {"passes", s.Passes, s.Layers},
	} {
		if field.value < 1 || field.value > field.most {
			return fmt.Errorf("%s is %d, but must be from 1 to %d", field.name, field.value, field.most)
		}
	}
	if count := s.WeightCount(); count > MaxWeights {
		return fmt.Errorf("the network would have %d weights, over the limit of %d: lower size, layers or cycle", count, MaxWeights)
	}
	if !(s.Gain > 0 && s.Deviation > 0) || !matrix.AllFinite([]float32{s.Mean, s.Gain, s.Deviation}) {
		return fmt.Errorf("mean %g, gain %g and deviation %g are not usable units", s.Mean, s.Gain, s.Deviation)
	}
	return nil
}

// pass is the run of layers [first, last] that sweeps over time in one direction, +1 or −1.
type pass struct{ first, last, direction int }

func (s Spec) pass(i int) pass {
	boundary := func(i int) int { return (i*s.Layers + s.Passes - 1) / s.Passes }
	return pass{first: boundary(i), last: boundary(i+1) - 1, direction: 1 - 2*(i%2)}
}

// span returns the first column that the pass visits, and the one after its last.
func (p pass) span(columns int) (start, end int) {
	if p.direction < 0 {
		return columns - 1, -1
	}
	return 0, columns
}

// GainFor returns the factor from a block's values to the network's units. It is zero for silence.
func (s Spec) GainFor(measured *matrix.Dense) float32 {
	if !s.Spectrogram {
		return s.Gain
	}
	gain := float64(s.Gain) / math.Sqrt(measured.Energy()/float64(measured.Rows*measured.Cols))
	if gain > math.MaxFloat32 {
		return 0
	}
	return float32(gain)
}
