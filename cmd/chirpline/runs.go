package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chirpline/chirpline/internal/text"
	"github.com/chirpline/chirpline/stages"
)

func newRunsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List past runs with their differing settings and scores",
		Long: `List the finished runs of an output folder, oldest first, with their main scores
and the settings in which they differ. --json gives every score.`,
		Example: `  chirpline runs
  chirpline runs out --json`,
	}
	return onOutputFolder(a, cmd, func(output string, asJSON bool) error {
		runs, err := stages.Runs(output)
		if err != nil {
			return err
		}
		return printResult(cmd.OutOrStdout(), asJSON, runs, describeRuns)
	})
}

func describeRuns(runs []stages.RunInfo) string {
	if len(runs) == 0 {
		return "No run has finished yet.\n"
	}
	scores := mainScores(runs)
	rows := [][]string{slices.Concat([]string{"RUN", ""}, scores, []string{"SETTINGS"})}
	for _, run := range runs {
		row := []string{run.ID, standing(run)}
		for _, name := range scores {
			cell := "-"
			if score, ok := run.Scores[name]; ok {
				cell = fmt.Sprintf("%.4g", score)
			}
			row = append(row, cell)
		}
		var settings []string
		for _, key := range slices.Sorted(maps.Keys(run.Differing)) {
			settings = append(settings, key+"="+cmp.Or(run.Differing[key], "-"))
		}
		rows = append(rows, append(row, strings.Join(settings, " ")))
	}
	return text.Columns(rows)
}

// mainScores picks the few scores that fit a terminal.
func mainScores(runs []stages.RunInfo) []string {
	names := map[string]bool{}
	for _, run := range runs {
		for name := range run.Scores {
			if strings.HasSuffix(name, ".psnr_db") || strings.HasSuffix(name, ".accuracy") {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func standing(run stages.RunInfo) string {
	switch {
	case run.Latest:
		return "latest"
	case run.Started.IsZero():
		return "unreadable"
	case run.Rejected != "":
		return "below floor"
	default:
		return ""
	}
}
