package dsp

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// melBand is one triangular filter: its weights for the bins from first on.
type melBand struct {
	first   int
	weights []float64
}

type melBank []melBand

// melCorners returns Mel+2 frequencies from zero to half the rate, evenly
// spaced on the HTK scale, 2595·log₁₀(1 + f/700).
func (s Spectrogram) melCorners() []float64 {
	corners := floats.Span(make([]float64, s.Mel+2), 0, math.Log1p(s.Rate/2/700))
	for i, m := range corners {
		corners[i] = 700 * math.Expm1(m)
	}
	return corners
}

// melBank returns triangles of peak 1 between neighbouring corners, or nil for
// a linear spectrogram. A slope is at least a bin wide, so no band falls
// between two bins and stays empty.
func (s Spectrogram) melBank() melBank {
	if s.Mel == 0 {
		return nil
	}
	corners := s.melCorners()
	floats.Scale(float64(s.Size)/s.Rate, corners)
	bank := make(melBank, s.Mel)
	for b := range bank {
		centre := corners[b+1]
		rise, fall := max(centre-corners[b], 1), max(corners[b+2]-centre, 1)
		band := melBand{first: max(int(math.Ceil(centre-rise)), 0)}
		for bin := band.first; bin <= min(int(centre+fall), s.Bins()-1); bin++ {
			offset := float64(bin) - centre
			band.weights = append(band.weights, max(0, min(1+offset/rise, 1-offset/fall)))
		}
		bank[b] = band
	}
	return bank
}

// gather sums the power of the bins into the bands.
func (m melBank) gather(bands []float32, power []float64) {
	for b, band := range m {
		sum := 0.0
		for i, w := range band.weights {
			sum += w * power[band.first+i]
		}
		bands[b] = narrow(sum)
	}
}

// melBlend gives a bin's gain as a mix of the gains of two neighbouring bands.
type melBlend struct {
	lower, upper int
	share        float64 // of the upper band
}

// melBlends interpolates linearly between the bands' centres, and holds the
// outermost gains beyond them. Gains that add up to 1 in every band thus add
// up to 1 in every bin.
func (s Spectrogram) melBlends() []melBlend {
	linear := s
	linear.Mel = 0
	blends := make([]melBlend, s.Bins())
	for bin, place := range PlacesAmong(s.Frequencies(), linear.Frequencies()) {
		lower := int(place)
		blends[bin] = melBlend{lower: lower, upper: min(lower+1, s.Mel-1), share: place - float64(lower)}
	}
	return blends
}

// PlacesAmong returns where each of the ascending values falls among the ascending marks, as a
// fractional index held within their range.
func PlacesAmong(marks, values []float64) []float64 {
	places, below := make([]float64, len(values)), 0
	for i, v := range values {
		for below+1 < len(marks) && marks[below+1] <= v {
			below++
		}
		places[i] = float64(below)
		if below+1 < len(marks) {
			places[i] += max(0, (v-marks[below])/(marks[below+1]-marks[below]))
		}
	}
	return places
}
