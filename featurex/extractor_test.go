package featurex

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/chirpline/chirpline/matrix"
)

func TestFeaturesIgnoreTimeLevelOffsetAndRate(t *testing.T) {
	e := callExtractor(t)
	for class := range whistles {
		fresh := func() []float32 { return call(class, 100, testRate) }
		want := must(e.Features(t.Context(), Clip(fresh(), testRate)))
		for name, r := range map[string]Recording{
			"37 samples later":  Clip(slices.Concat(make([]float32, 37), fresh()), testRate),
			"within a long gap": Clip(slices.Concat(silence(17.123), fresh(), silence(3)), testRate),
			"quiet":             Clip(scaled(fresh(), 1e-9), testRate),
			"loud":              Clip(scaled(fresh(), 1e9), testRate),
			"on an offset":      Clip(addAt(slices.Repeat([]float32{500}, len(fresh())), 0, fresh()), testRate),
			"at 44.1 kHz":       Clip(call(class, 100, 44100), 44100),
		} {
			got := must(e.Features(t.Context(), r))
			if c := cosine(got.Activations, want.Activations); !(c > 0.98) || e.Predict(got) != class {
				t.Errorf("%s, %s: cosine %.4f, predicted %q", class, name, c, e.Predict(got))
			}
		}
	}
}

func TestStreamingGivesTheFeaturesOfTheWholeSpectrogram(t *testing.T) {
	e := callExtractor(t)
	r := Clip(slices.Repeat(slices.Concat(call("rise", 1, testRate), scaled(call("fall", 2, testRate), 0.01), silence(4.5)), 4), testRate)
	got, want := must(e.Features(t.Context(), r)), must(e.FeaturesOf(t.Context(), must(e.Analysis.Whole(t.Context(), r))))
	if !slices.Equal(got.Activations, want.Activations) || !slices.Equal(got.Shares, want.Shares) {
		t.Error("the features differ")
	}
}

func TestARecordingThatGrowsWhileItIsReadIsRefused(t *testing.T) {
	samples := call("rise", 1, testRate)
	growing := Recording{testRate, func(emit func([]float32) error) error {
		samples = append(samples, silence(1)...)
		return emit(samples)
	}}
	if _, err := callExtractor(t).Features(t.Context(), growing); !errors.Is(err, errChanged) {
		t.Errorf("got %v", err)
	}
}

func TestBothClassifiersNameFreshCallsAndNoneNamesSilence(t *testing.T) {
	for _, kind := range []string{Logistic, LeastError} {
		s := small
		s.Classifier = kind
		e := must(NewExtractor(t.Context(), must(Train(t.Context(), calls(4), s, 0)), 0))
		for want, samples := range map[string][]float32{"rise": call("rise", 50, testRate), "fall": call("fall", 51, testRate), "": silence(1)} {
			if got := e.Predict(must(e.Features(t.Context(), Clip(samples, testRate)))); got != want {
				t.Errorf("%s: predicted %q, want %q", kind, got, want)
			}
		}
	}
}

func TestTheRegressionsGradientMatchesFiniteDifferences(t *testing.T) {
	rng, features := newRandom(4, 4), make([][]Features, 3)
	for i, activations := 0, randomAtoms(12, 5, 0.8, rng); i < activations.Rows; i++ {
		features[i%3] = append(features[i%3], Features{Activations: activations.Row(i)})
	}
	r, x, got := newRegression(features), make([]float64, 18), make([]float64, 18)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	r.gradient(got, x)
	if want := fd.Gradient(nil, r.loss, x, &fd.Settings{Formula: fd.Central, Step: 1e-2}); !floats.EqualApprox(got, want, 1e-3) {
		t.Errorf("gradient %.3f, want %.3f", got, want)
	}
}

func TestTheTimelineFindsLoudAndQuietEvents(t *testing.T) {
	samples := slices.Concat(silence(1), call("rise", 60, testRate), silence(4.6), scaled(call("fall", 61, testRate), 0.01), silence(1.003))
	var moments []Moment
	must(0, callExtractor(t).Timeline(t.Context(), Clip(samples, testRate), func(m Moment) error {
		moments = append(moments, m)
		return nil
	}))
	end := 0.0
	for _, m := range moments {
		if math.Abs(m.Start-end) > 1e-9 {
			t.Fatalf("a moment starts at %v s after one that ends at %v s", m.Start, end)
		}
		end = m.End
	}
	if want := float64(len(samples)) / testRate; end != want {
		t.Errorf("the moments end at %v s, want %v s", end, want)
	}
	at := func(seconds float64) Moment {
		return moments[slices.IndexFunc(moments, func(m Moment) bool { return m.End > seconds })]
	}
	loud, quiet := at(1.2), at(6.2)
	if loud.Predicted != "rise" || quiet.Predicted != "fall" || at(0.8).Predicted != "" || at(1.6).Predicted != "" {
		t.Errorf("predicted %q, %q, %q, %q", at(0.8).Predicted, loud.Predicted, at(1.6).Predicted, quiet.Predicted)
	}
	if loud.Level < -3 || math.Abs(quiet.Level+40) > 3 || sum(quiet.Activations) < sum(loud.Activations)/2 {
		t.Errorf("levels %.1f and %.1f dB, activations %.1f and %.1f", loud.Level, quiet.Level, sum(loud.Activations), sum(quiet.Activations))
	}
}

func TestBackgroundNoiseIsNotLiftedToAnEventsLevel(t *testing.T) {
	rng, samples := newRandom(5, 5), slices.Concat(call("rise", 1, testRate), silence(8))
	for i := range samples {
		samples[i] += 1e-2 * float32(rng.NormFloat64())
	}
	spectrogram := must(callExtractor(t).Analysis.Whole(t.Context(), Clip(samples, testRate)))
	if event, background := slices.Max(spectrogram.Row(20)), slices.Max(spectrogram.Row(700)); background > event/4 {
		t.Errorf("the background reaches %.1f and the event %.1f", background, event)
	}
}

func TestPartsAddUpAndHoldTheirOwnSound(t *testing.T) {
	e := callExtractor(t)
	for _, rate := range []float64{testRate, 44100} {
		rise, fall := sweep(1200, 2000, rate), sweep(3400, 2400, rate)
		hum := sweep(humHertz, humHertz, rate)
		mixed := addAt(addAt(slices.Clone(hum), 0, rise), 0, fall)
		parts, columns := make([][]float32, 3), 0
		must(0, e.Separate(t.Context(), Clip(mixed, rate), Separation{
			Column:  func(int, []float32) error { columns++; return nil },
			Samples: func(part int, samples []float32) error { parts[part] = append(parts[part], samples...); return nil },
		}))
		if want := 3 * must(e.Analysis.Whole(t.Context(), Clip(mixed, rate))).Rows; columns != want {
			t.Errorf("%v Hz: %d columns, want %d", rate, columns, want)
		}
		for part, truth := range [][]float32{fall, rise, hum} {
			if len(parts[part]) != len(mixed) {
				t.Fatalf("%v Hz: %d samples, want %d", rate, len(parts[part]), len(mixed))
			}
			if c := cosine(parts[part], truth); c < 0.9 {
				t.Errorf("%v Hz: part %s has a cosine of %.3f with its sound", rate, e.Parts()[part], c)
			}
			matrix.Axpy(mixed, -1, parts[part])
		}
		if worst := max(slices.Max(mixed), -slices.Min(mixed)); !(worst < 1e-5) {
			t.Errorf("%v Hz: the parts miss the recording by %g", rate, worst)
		}
	}
}

func TestConfusionCountsByTruthAndLeavesOutTheUnlabelled(t *testing.T) {
	c := Confuse([]string{"b", "a", "a", "", "a"}, []string{"b", "a", "b", "a", ""})
	if !slices.Equal(c.Classes, []string{"", "a", "b"}) || !slices.Equal(slices.Concat(c.Counts...), []int{0, 0, 0, 1, 1, 1, 0, 0, 1}) || c.Accuracy() != 0.5 {
		t.Errorf("got %+v", c)
	}
}
