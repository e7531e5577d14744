package preprocess

import (
	"math"

	"github.com/disintegration/imaging"

	"github.com/chirpline/chirpline/matrix"
)

// resizer is the banded matrix that resamples one axis. It is stored by input
// line, so that each line is read once and no full-size copy is ever made.
type resizer struct {
	lines, size int
	taps        []tap // ordered by input line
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
	return resizer{lines, size, taps}
}

// apply resamples lines, which it asks for in order, into the rows of out, last row first if reversed.
func (r resizer) apply(out *matrix.Dense, reversed bool, read func(line int) []float32) {
	clear(out.Data)
	var line []float32
	for i, t := range r.taps {
		if i == 0 || t.from != r.taps[i-1].from {
			line = read(t.from)
		}
		if reversed {
			t.to = r.size - 1 - t.to
		}
		matrix.Axpy(out.Row(t.to), t.weight, line)
	}
}
