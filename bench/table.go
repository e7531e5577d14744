package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/chirpline/chirpline/evaluate"
	"github.com/chirpline/chirpline/internal/text"
)

// result is all the rounds of one row.
type result struct {
	row
	samples []sample
}

func (r result) median(of func(sample) float64) float64 {
	values := make([]float64, len(r.samples))
	for i, s := range r.samples {
		values[i] = of(s)
	}
	return evaluate.Median(values)
}

// cells gives the row's line of the table. The ratio is taken within each round,
// where both sides met the same conditions.
func (r result) cells(peak float64) []string {
	ours, ratio := r.median(func(s sample) float64 { return s.ours }), r.median(func(s sample) float64 { return s.peer / s.ours })
	ofPeak := r.flops / ours / peak
	var peerCell, ratioCell, peakCell string
	if r.peer != "" {
		peerCell, ratioCell = r.peer+" "+r.figure(r.median(func(s sample) float64 { return s.peer })), fmt.Sprintf("%.2f×", ratio)
	}
	if r.goal.share > 0 {
		ratioCell = fmt.Sprintf("%.1f%%", 100/ratio)
	}
	if r.flops > 0 {
		peakCell = fmt.Sprintf("%.0f%%", 100*ofPeak)
	}
	target, verdict := r.goal.judge(ours, ratio, ofPeak)
	if slices.ContainsFunc(r.samples, func(s sample) bool { return s.worse }) {
		verdict = "NO"
	}
	return []string{r.name, r.figure(ours), peerCell, ratioCell, peakCell, target, verdict}
}

func (r result) figure(seconds float64) string {
	switch {
	case r.unit != "":
		return fmt.Sprintf("%.0f %s/s", 1/seconds, r.unit)
	case seconds < 1:
		return fmt.Sprintf("%.3g ms", 1e3*seconds)
	}
	return fmt.Sprintf("%.1f s", seconds)
}

func (g goal) judge(seconds, ratio, ofPeak float64) (target, verdict string) {
	var targets []string
	for _, term := range []struct {
		format string
		value  float64
		met    bool
	}{
		{"%g×", g.ratio, ratio >= g.ratio},
		{"%g%% of peak", 100 * g.ofPeak, ofPeak >= g.ofPeak},
		{"%g ms", 1e3 * g.seconds, seconds <= g.seconds},
		{"under %g%%", 100 * g.share, 1/ratio < g.share},
	} {
		if term.value == 0 {
			continue
		}
		targets, verdict = append(targets, fmt.Sprintf(term.format, term.value)), cmp.Or(verdict, "NO")
		if term.met {
			verdict = "yes"
		}
	}
	return strings.Join(targets, " or "), verdict
}

func printResults(w io.Writer, results []result, peak float64) error {
	lines, notes := [][]string{{"row", "Chirpline", "peer", "ratio", "of peak", "target", "met"}}, ""
	for _, r := range results {
		lines = append(lines, r.cells(peak))
		if note := r.samples[len(r.samples)-1].note; note != "" {
			notes += "\n" + r.name + ": " + note
		}
	}
	_, err := fmt.Fprintf(w, "%s\nThe share of peak counts the dense arithmetic, skipped zeros included. Notes are of the last round.%s\n", text.Columns(lines), notes)
	return err
}

func printRows(w io.Writer, rows []row) error {
	var lines [][]string
	for _, r := range rows {
		if r.long {
			r.work += " (only if named by -rows)"
		}
		lines = append(lines, []string{r.name, r.work})
	}
	_, err := io.WriteString(w, text.Columns(lines))
	return err
}
