package faults

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
)

// pipeline has every stage, as small as it can be while still making several tasks.
const pipeline = `
ingest:
  train: {source: builtin:leaves, count: 200}
  test:
    sinusoids: {source: builtin:sinusoids, count: 4}
preprocess: {size: 32}
measure: {rows: 8, sensing: learned}
train: {steps: 60, batch: 47, layers: 2, validate_every: 20}
evaluate: {methods: [sista-rnn, homotopy, linear], limit: 4}
featurex: {%s, windows: 300, width: 6, atoms: 10, iterations: 3}
`

// writeProject puts a pipeline file and its data in scratch. The chirps bring
// one more stage, routing, at several times the cost of all the others.
func writeProject(chirps bool) error {
	sources := "train: {source: clips, rate: 8000}"
	if chirps {
		sources = "train: builtin:chirps, test: builtin:chirps, signals: 4"
	}
	for i := range 8 {
		class := filepath.Join(scratch, "clips", []string{"low", "high"}[i%2])
		var clip strings.Builder
		for n := range 4000 {
			fmt.Fprintf(&clip, "%.4f\n", math.Sin(float64(n)*(0.3+float64(i%2)+float64(i*n)*1e-5)))
		}
		if err := os.MkdirAll(class, 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(class, fmt.Sprint(i, ".csv")), []byte(clip.String()), 0o600); err != nil {
			return err
		}
	}
	return os.WriteFile(pipelineFile(), fmt.Appendf(nil, pipeline, sources), 0o600)
}

func pipelineFile() string { return filepath.Join(scratch, "pipeline.yaml") }

// command is a chirpline command on the test pipeline.
func command(verb, output string, more ...string) []string {
	return append([]string{"chirpline", verb, pipelineFile(), "--set", "output=" + output, "--log-format", "json"}, more...)
}
