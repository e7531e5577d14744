package ingest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/chirpline/chirpline/dsp"
)

func TestBuiltinsAreRepeatableAndFreshWithAnotherSeed(t *testing.T) {
	for name, items := range map[string]int{"leaves": 8, "sinusoids": 8, "chirps": 32} {
		source := Source{Location: "builtin:" + name, Seed: 1, Count: 8}
		first, again := must(walk(t, source)), must(walk(t, source))
		source.Seed++
		other := must(walk(t, source))
		if len(first.names) != items {
			t.Fatalf("%s has %d items", name, len(first.names))
		}
		for _, item := range first.names {
			frame := must(frameOf(first.contents[item], 37))
			if low, high := slices.Min(frame), slices.Max(frame); !(low >= 0 && high <= 1 && high-low > 0.1) {
				t.Errorf("%s spans %g to %g", item, low, high)
			}
			if !slices.Equal(frame, must(frameOf(again.contents[item], 37))) || slices.Equal(frame, must(frameOf(other.contents[item], 37))) {
				t.Errorf("%s does not follow its seed", item)
			}
		}
	}
}

func TestSinusoidsAreSparseAndCoverTheBand(t *testing.T) {
	const size = 128
	var visited [size]bool
	for i := range 100 {
		bright := 0
		for at, v := range must(frameOf(recipe{"sinusoids", 1, i}.bytes(), size)) {
			if v > 0.1 {
				visited[at/size] = true
				bright++
			}
		}
		if bright < size || bright > size*size/4 {
			t.Errorf("frame %d has %d bright cells", i, bright)
		}
	}
	if bin := slices.Index(visited[2:size-2], false); bin >= 0 {
		t.Errorf("no tone ever reaches bin %d", bin+2)
	}
}

func TestChirpsSweepAsThePaperSays(t *testing.T) {
	// The range of each component's frequency a quarter and three quarters of the way through.
	ranges := map[string][2][2]float64{
		"tone": {{0.15, 0.3}, {0.15, 0.3}},
		"x":    {{0.325, 0.35}, {0.175, 0.25}},
		"y":    {{0.3625, 0.3875}, {0.2875, 0.3625}},
		"z":    {{0.2875, 0.3625}, {0.3625, 0.3875}},
	}
	spectrogram := dsp.Spectrogram{Window: dsp.Hamming, Size: 128, Hop: 128}
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range 40 {
		signal := must(Chirp(ChirpClasses()[i%4], rng))
		sum := make([]float32, 640)
		for _, component := range signal.Components {
			power := must(dsp.NewAnalyzer(spectrogram)).Push(component.Samples)
			for quarter, bounds := range ranges[component.Name] {
				column := power.Row(1 + 2*quarter)
				peak := float64(slices.Index(column, slices.Max(column))) / 128
				if math.Abs(peak-(bounds[0]+bounds[1])/2) > (bounds[1]-bounds[0])/2+1.5/128 {
					t.Errorf("%s is at %g, outside %v", component.Name, peak, bounds)
				}
			}
			for n, v := range component.Samples {
				sum[n] += v
			}
		}
		expectClose(t, "sum of the components", sum, signal.Samples, 0)
	}
}
