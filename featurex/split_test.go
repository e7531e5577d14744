package featurex

import (
	"reflect"
	"slices"
	"testing"

	"github.com/chirpline/chirpline/ingest"
	"github.com/chirpline/chirpline/matrix"
)

// atomOf returns a unit atom of two columns, each with the given rows.
func atomOf(rows ...float32) []float32 {
	atom := slices.Concat(rows, rows)
	normalise(atom)
	return atom
}

func TestSectionsMoveWhatMatchesAtTheSameFrequency(t *testing.T) {
	// The first two classes share the band (1, 2) in the lowest rows. The third has that shape
	// too, but higher up.
	learned := []*matrix.Dense{
		matrix.From(1, 16, atomOf(1, 2, 0, 0, 0, 0, 0, 3)),
		matrix.From(1, 16, atomOf(1, 2, 0, 0, 0, 0, 0, 0)),
		matrix.From(1, 16, atomOf(0, 0, 0, 1, 2, 0, 0, 0)),
	}
	got := must(SplitBySections(t.Context(), learned, 2, 3, 0.95, 2))
	want := [][]float32{
		atomOf(0, 0, 0, 0, 0, 0, 0, 1), atomOf(0, 0, 0, 1, 2, 0, 0, 0), // the second class has nothing left
		atomOf(1, 2, 0, 0, 0, 0, 0, 0), atomOf(0, 1, 0, 0, 0, 0, 0, 0),
	}
	if owners := [][]int{{0}, {2}, {0, 1}, {0, 1}}; !reflect.DeepEqual(got.Owners, owners) {
		t.Fatalf("owners %v, want %v", got.Owners, owners)
	}
	for k, atom := range want {
		if cosine(got.Atoms.Row(k), atom) < 0.9999 {
			t.Errorf("atom %d is %.2f, want %.2f", k, got.Atoms.Row(k), atom)
		}
	}
}

func TestUsageSaysWhoSharesWhat(t *testing.T) {
	// Each class has two of three bands, and the last class one more of its own.
	atoms := [][]float32{atomOf(1, 0, 1, 0, 0, 0, 0), atomOf(0, 0, 1, 0, 1, 0, 0), atomOf(1, 0, 0, 0, 1, 0, 1)}
	var learned []*matrix.Dense
	var classes []*windows
	for _, atom := range atoms {
		w := &windows{width: 2}
		w.add(atom, 1)
		learned, classes = append(learned, matrix.From(1, len(atom), atom)), append(classes, w)
	}
	got := must(splitByUsage(t.Context(), learned, classes, 1))
	if want := [][]int{{2}, {0, 1}, {0, 2}, {1, 2}}; !reflect.DeepEqual(got.Owners, want) {
		t.Fatalf("owners %v, want %v", got.Owners, want)
	}
	for k, row := range []int{6, 2, 0, 4} {
		if got.Atoms.At(k, row) < 0.7 {
			t.Errorf("atom %d is %.2f, want row %d alone", k, got.Atoms.Row(k), row)
		}
	}
}

func TestSplittingRoutesTheToneToTheCommonDictionary(t *testing.T) {
	s, a, _ := Settings{Atoms: []int{50}, Windows: 4000, Iterations: 8, Section: 9, Threshold: 0.95}.Resolve(Survey{Chirps: true})
	classes, rng, recipe := []string{"x", "y"}, newRandom(3, 3), s.Recipes(a)[0]
	spectrograms := make([][]*matrix.Dense, len(classes))
	for class, name := range classes {
		for range 50 {
			spectrograms[class] = append(spectrograms[class], must(a.Whole(t.Context(), Clip(must(ingest.Chirp(name, rng)).Samples, 1))))
		}
	}
	learned := AtomsOf(must(localCorpus(classes, spectrograms, 0).LearnClasses(t.Context(), recipe)))
	mixture := must(NewMixture(t.Context(), a, classes, 3, 1))
	scores := map[string]float64{}
	for _, s.Method = range []string{Unmodified, Sections, Usage} {
		d := must(NewDictionary(t.Context(), classes, learned, spectrograms, recipe, s, 0))
		scores[s.Method] = mixture.Route(must(must(NewSeparator(t.Context(), d, 0)).Partials(t.Context(), mixture.Spectrogram))).Score()
	}
	// Without a common dictionary one of the three components is always lost.
	if scores[Unmodified] > 2.0/3 || scores[Sections] < 0.68 || scores[Usage] < 0.75 {
		t.Errorf("scores %v", scores)
	}
}

func TestTheTrueComponentsScoreWhatCrossingAllows(t *testing.T) {
	_, a, _ := Settings{}.Resolve(Survey{Chirps: true})
	m := must(NewMixture(t.Context(), a, []string{"x", "y"}, 8, 1))
	var samples []float32
	for _, c := range m.components {
		samples = addAt(samples, 0, c.samples)
	}
	peak := slices.Max(must(a.wholePower(t.Context(), Clip(samples, 1))).Data)
	var truth []*matrix.Dense
	for _, i := range []int{1, 2, 0} { // x, y, tone
		truth = append(truth, m.components[i].power.Clone())
		matrix.Scale(truth[len(truth)-1].Data, 1/peak)
	}
	if score := m.Route(truth).Score(); score < 0.89 || score > 0.96 {
		t.Errorf("the truth scores %.3f, want about 0.93", score)
	}
	truth[0], truth[2] = truth[2], truth[0]
	if score := m.Route(truth).Score(); score > 0.4 {
		t.Errorf("with two parts swapped the score is still %.3f", score)
	}
}
