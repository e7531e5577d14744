package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/chirpline/chirpline/matrix"
)

// augmenter makes variations of a frame that could have come from the same source.
type augmenter struct{ turned *matrix.Dense }

var Turn, Shift, Stretch, Tilt, Reverse = 0.5, 0.25, 0.1, 1.0, 0.5

func (a *augmenter) vary(dst, frame *matrix.Dense, spectrogram bool, rng *rand.Rand) {
	if spectrogram {
		varySpectrogram(dst, frame, rng)
	} else {
		a.varyPicture(dst, frame, rng)
	}
	if rng.Float64() < Reverse {
		for i := range dst.Rows {
			slices.Reverse(dst.Row(i))
		}
	}
}

// varyPicture turns and flips it, and slides it along the columns, mirrored at the edge, so that
// each detail meets other parts of the sensing matrix.
func (a *augmenter) varyPicture(dst, frame *matrix.Dense, rng *rand.Rand) {
	n := frame.Rows
	if rng.Float64() < Turn {
		if a.turned == nil {
			a.turned = matrix.New(n, n)
		}
		matrix.Transpose(a.turned, frame)
		frame = a.turned
	}
	reach := int(Shift * float64(n))
	start := 2*n + n*rng.IntN(2) + rng.IntN(2*reach+1) - reach
	for i := range n {
		from := (start + i) % (2 * n)
		copy(dst.Row(i), frame.Row(min(from, 2*n-1-from)))
	}
}

// varySpectrogram stretches the frequency axis and tilts the spectrum, as another voice or microphone would.
func varySpectrogram(dst, frame *matrix.Dense, rng *rand.Rand) {
	n := frame.Rows
	stretch, tilt := math.Exp(Stretch*(2*rng.Float64()-1)), Tilt*(2*rng.Float64()-1)
	clear(dst.Data)
	for i := range n {
		position := float64(i) * stretch
		below := int(position)
		if below >= n {
			return
		}
		level, fraction := math.Exp(tilt*float64(i)/float64(n)), position-float64(below)
		matrix.Axpy(dst.Row(i), float32(level*(1-fraction)), frame.Row(below))
		matrix.Axpy(dst.Row(i), float32(level*fraction), frame.Row(min(below+1, n-1)))
	}
}
