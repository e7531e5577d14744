package featurex

import (
	"cmp"
	"math"
	"slices"

	"github.com/chirpline/chirpline/dsp"
)

// Survey is what the defaults depend on.
type Survey struct {
	Chirps  bool      // the paper's signals, which get the paper's settings
	Classes int       // how many there are
	Rates   []float64 // of the training recordings
}

const (
	highestAudioRate  = 48_000 // above it windows keep their length in samples, as ultrasound is brief
	lowestAudioRate   = 4000   // below it a signal is taken for a sensor's, and windows are set in samples
	defaultAtomBudget = 4096   // shared among the classes when there are many
)

// Resolve fills in every default, and returns the Analysis that the settings describe.
func (s Settings) Resolve(source Survey) (Settings, Analysis, error) {
	if err := s.Validate(); err != nil {
		return s, Analysis{}, err
	}
	width, atoms := 16, max(8, s.Sparsity, min(64, defaultAtomBudget/max(source.Classes, 1)))
	if source.Chirps {
		width, atoms = 30, 130
		s.Signals = cmp.Or(s.Signals, 200)
	}
	s.Width, s.Atoms = choices(s.Width, width), choices(s.Atoms, atoms)
	s.Method, s.Classifier = cmp.Or(s.Method, Usage), cmp.Or(s.Classifier, Logistic)
	s.Windows, s.Iterations = cmp.Or(s.Windows, 30_000), cmp.Or(s.Iterations, 30)
	s.Sparsity = cmp.Or(s.Sparsity, min(5, s.Atoms[0]))

	rate := cmp.Or(float64(s.Spectrogram.Rate), usualRate(source.Rates))
	s.Spectrogram = s.Spectrogram.resolve(rate, source.Chirps)
	g := s.Spectrogram
	a := Analysis{dsp.Spectrogram{Window: dsp.Hamming, Size: g.Window, Hop: g.Hop, Mel: g.Bands, Rate: rate}, g.Scale}
	return s, a, s.fit(a, source.Classes)
}

func choices(given []int, fallback int) []int {
	if len(given) == 0 {
		return []int{fallback}
	}
	return slices.Compact(slices.Sorted(slices.Values(given)))
}

// usualRate is the lowest rate that a fair share of the recordings have. A higher one would let
// the bandwidth of a recording stand in for its class; a few odd files do not lower it.
func usualRate(rates []float64) float64 {
	if len(rates) == 0 {
		return 1
	}
	return slices.Sorted(slices.Values(rates))[len(rates)/20]
}

func (g SpectrogramSettings) resolve(rate float64, chirps bool) SpectrogramSettings {
	d := SpectrogramSettings{Window: 64, Hop: 20, Frequency: Linear, Scale: Log}
	switch {
	case chirps:
		d = SpectrogramSettings{Window: 128, Hop: 3, Frequency: Linear, Scale: Power}
	case rate >= lowestAudioRate:
		second := min(rate, highestAudioRate)
		d = SpectrogramSettings{Window: nearestPowerOfTwo(0.032 * second), Hop: int(math.Round(0.010 * second)), Frequency: Mel, Scale: Log}
	}
	if g.Bands > 0 {
		d.Frequency = Mel
	}
	g.Rate = int(math.Round(rate))
	g.Window = cmp.Or(g.Window, d.Window)
	g.Hop = cmp.Or(g.Hop, max(1, d.Hop*g.Window/d.Window))
	g.Frequency, g.Scale = cmp.Or(g.Frequency, d.Frequency), cmp.Or(g.Scale, d.Scale)
	if g.Frequency == Mel {
		g.Bands = cmp.Or(g.Bands, min(40, g.Window/2))
	}
	return g
}

func nearestPowerOfTwo(x float64) int {
	return min(1<<max(1, int(math.Round(math.Log2(x)))), dsp.MaxWindow)
}

// fit checks the resolved settings against each other.
func (s Settings) fit(a Analysis, classes int) error {
	if err := a.Validate(); err != nil {
		return badSetting("spectrogram", "%v", err)
	}
	width, atoms := slices.Max(s.Width), slices.Max(s.Atoms)
	switch {
	case width*a.Rows() > MaxWindowSize:
		return badSetting("width", "%d columns of %d rows are more than the %d values that a window may hold", width, a.Rows(), MaxWindowSize)
	case atoms*classes > MaxAtoms:
		return badSetting("atoms", "%d atoms for each of %d classes are more than the limit of %d in all", atoms, classes, MaxAtoms)
	case s.Section > a.Rows():
		return badSetting("section", "%d rows do not fit a spectrogram of %d", s.Section, a.Rows())
	}
	return nil
}
