package preprocess

import (
	"math"

	"github.com/disintegration/imaging"

	"github.com/chirpline/chirpline/matrix"
)

// resizer is the banded matrix that resamples one axis. It is stored by input
// line, so that each line is read once and no full-size copy is ever made.
type resizer struct {
	size int
	taps []tap // ordered by input line
}

type tap struct {
	from, to int
	weight   float32
}

// newResizer weighs lines as imaging.Resize does: the filter widens when
// shrinking, and is cut and renormalised at the edges.
func newResizer(lines, size int) resizer {
	filter := imaging.CatmullRom
	step := float64(lines) / float64(size)
	stretch := max(step, 1)
	reach := filter.Support * stretch

	taps := make([]tap, 0, lines*int(2*reach/step+1))
	sums := make([]float32, size)
	for from := range lines {
		centre := float64(from) + 0.5
		first := max(int(math.Floor((centre-reach)/step)), 0)
		for to := first; to <= min(int((centre+reach)/step), size-1); to++ {
			if w := float32(filter.Kernel((centre - (float64(to)+0.5)*step) / stretch)); w != 0 {
				taps = append(taps, tap{from, to, w})
				sums[to] += w
			}
		}
	}
	for i := range taps {
		taps[i].weight /= sums[taps[i].to]
	}
	return resizer{size, taps}
}

// apply resamples lines of the given length, which read supplies in order.
func (r resizer) apply(length int, read func(dst []float32, line int)) *matrix.Dense {
	out := matrix.New(r.size, length)
	line, current := make([]float32, length), -1
	for _, t := range r.taps {
		if t.from != current {
			current = t.from
			read(line, current)
		}
		matrix.Axpy(out.Row(t.to), t.weight, line)
	}
	return out
}
