package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// printResult writes a command's result for programs or for people.
func printResult[T any](w io.Writer, asJSON bool, result T, describe func(T) string) error {
	if asJSON {
		return printJSON(w, result)
	}
	_, err := io.WriteString(w, describe(result))
	return err
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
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
