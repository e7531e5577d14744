package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/chirpline/chirpline/stages/progress"
)

// printResult writes a command's result for programs or for people.
func printResult[T any](w io.Writer, asJSON bool, result T, describe func(T) string) error {
	if asJSON {
		return printJSON(w, result)
	}
	_, err := io.WriteString(w, describe(result))
	return err
}

// columns lays rows out as a table.
func columns(rows [][]string) string {
	var padded, table strings.Builder
	w := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(w, progress.Printable(cell), "\t")
		}
		fmt.Fprintln(w)
	}
	_ = w.Flush() // A strings.Builder cannot fail.
	for line := range strings.Lines(padded.String()) {
		table.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return table.String()
}

// count reads like "1 run" or "2 runs".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// shortPath gives a path from the working folder, if it lies in there.
func shortPath(path string) string {
	if working, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(working, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}
