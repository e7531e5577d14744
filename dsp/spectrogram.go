package dsp

import (
	"fmt"
	"math"

	"github.com/chirpline/chirpline/matrix"
)

// MaxWindow is the longest window and the longest hop, in samples.
const MaxWindow = 1 << 16

// Spectrogram describes a power spectrogram. Column t is |rfft(w·x)|² of the
// Size samples x that start at t·Hop, with no padding, detrending or scaling:
// SciPy's spectrogram(detrend=False, mode="magnitude", scaling="spectrum"),
// times the window's sum, squared.
type Spectrogram struct {
	Window string  `json:"window"` // Hann or Hamming
	Size   int     `json:"size"`   // samples in a window
	Hop    int     `json:"hop"`    // samples between windows
	Mel    int     `json:"mel"`    // mel bands, or 0 to keep the linear bins
	Rate   float64 `json:"rate"`   // samples a second, which places the mel bands
}

// Validate says which setting, if any, is out of range.
func (s Spectrogram) Validate() error {
	switch {
	case s.Window != Hann && s.Window != Hamming:
		return fmt.Errorf("spectrogram window %q is neither %s nor %s", s.Window, Hann, Hamming)
	case s.Size < 2 || s.Size > MaxWindow:
		return fmt.Errorf("a spectrogram window of %d samples is outside 2 to %d", s.Size, MaxWindow)
	case s.Hop < 1 || s.Hop > MaxWindow:
		return fmt.Errorf("a spectrogram hop of %d samples is outside 1 to %d", s.Hop, MaxWindow)
	case s.Mel < 0 || s.Mel > s.Bins():
		return fmt.Errorf("%d mel bands do not fit the %d bins of a %d-sample window", s.Mel, s.Bins(), s.Size)
	case s.Mel > 0 && !isRate(s.Rate):
		return fmt.Errorf("mel bands need a sample rate, not %g", s.Rate)
	}
	return nil
}

func isRate(rate float64) bool { return rate > 0 && !math.IsInf(rate, 0) }

// Bins is the number of linear frequency bins, from zero to half the rate.
func (s Spectrogram) Bins() int { return s.Size/2 + 1 }

// Rows is the number of values in a column: mel bands, or else bins.
func (s Spectrogram) Rows() int {
	if s.Mel > 0 {
		return s.Mel
	}
	return s.Bins()
}

// Columns is the number of whole windows in so many samples.
func (s Spectrogram) Columns(samples int) int {
	if samples < s.Size {
		return 0
	}
	return (samples-s.Size)/s.Hop + 1
}

// Frequencies returns the centre of each row, in the unit of Rate.
func (s Spectrogram) Frequencies() []float64 {
	if s.Mel > 0 {
		return s.melCorners()[1 : s.Mel+1]
	}
	centres := make([]float64, s.Bins())
	for i := range centres {
		centres[i] = float64(i) * s.Rate / float64(s.Size)
	}
	return centres
}

// Analyzer computes a spectrogram as its samples arrive.
type Analyzer struct {
	settings Spectrogram
	slider   *slider
	bands    melBank
	power    []float64
}

// NewAnalyzer returns an Analyzer at the start of a signal.
func NewAnalyzer(s Spectrogram) (*Analyzer, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	return &Analyzer{s, newSlider(s), s.melBank(), make([]float64, s.Bins())}, nil
}

// Push takes the next samples and returns the columns that they complete. The
// result is time-major: a new matrix with one row, lowest frequency first, for
// each column of the spectrogram.
func (a *Analyzer) Push(samples []float32) *matrix.Dense {
	out := matrix.New(a.settings.Columns(a.slider.held+len(samples)), a.settings.Rows())
	for t := range out.Rows {
		samples = a.slider.fill(samples)
		for i, c := range a.slider.advance() {
			a.power[i] = real(c)*real(c) + imag(c)*imag(c)
		}
		a.store(out.Row(t))
	}
	a.slider.fill(samples)
	return out
}

func (a *Analyzer) store(column []float32) {
	if a.bands != nil {
		a.bands.gather(column, a.power)
		return
	}
	for i, p := range a.power {
		column[i] = narrow(p)
	}
}

// narrow rounds a power to float32 without making a denormal, which would slow
// every product that it entered, or an infinity.
func narrow(power float64) float32 {
	if power < 0x1p-126 {
		return 0
	}
	return float32(min(power, math.MaxFloat32))
}

// Reset starts a new signal.
func (a *Analyzer) Reset() { a.slider.held = 0 }

// LogCompress replaces each power p by log(1 + gain·p).
func LogCompress(power []float32, gain float64) {
	for i, p := range power {
		power[i] = narrow(math.Log1p(gain * float64(p)))
	}
}
