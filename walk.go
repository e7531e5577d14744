package chirpline

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/chirpline/chirpline/ingest"
)

// Skipped is a file of a folder or archive that was not used.
type Skipped struct {
	Item   string
	Reason error
}

// tally counts what became of a source's files.
type tally struct {
	used    int
	skipped []Skipped
	losses  ingest.Losses
}

// note records one file: as used if problem is nil.
func (t *tally) note(item string, problem error) {
	if problem == nil {
		t.used++
	} else {
		t.skipped = append(t.skipped, Skipped{Item: item, Reason: problem})
		t.losses.Add(item, problem, ingest.Stray(item, problem))
	}
}

// verdict fails a source that gave nothing, or lost so much that the rest would mislead.
func (t *tally) verdict(source ingest.Source) error {
	if err := t.losses.Check(t.used, nil); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return nil
}

// fatalError is a failure that skipping one file would not mend.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

// walk opens each file of a source in turn, after passing its path to spare.
// An error from visit skips the file, unless it is a fatalError.
func (t *tally) walk(ctx context.Context, source ingest.Source, spare func(path string) error, visit func(*content) error) error {
	err := source.Walk(ctx, func(entry ingest.Entry) error {
		if err := spare(pathOf(source, entry)); err != nil {
			return err
		}
		file, err := openEntry(entry)
		if err == nil {
			defer file.close()
			err = visit(file)
		}
		if errors.As(err, new(fatalError)) {
			return fmt.Errorf("%s: %s: %w", source, entry.Name, err)
		}
		t.note(entry.Name, err)
		return nil
	})
	if err != nil {
		return err
	}
	return t.verdict(source)
}

// pathOf returns the file on disk that an entry comes from, if there is one.
func pathOf(source ingest.Source, entry ingest.Entry) string {
	if mark := strings.LastIndexByte(entry.Name, '#'); entry.Path == "" && mark >= 0 { // a frame of a stack
		return filepath.Join(source.Location, entry.Name[:mark])
	}
	return entry.Path
}

// eachFile visits a file, or all that is in a folder, archive or other source, whose files it
// first passes to spare. Among several inputs, names start with the input, so that they stay distinct.
func eachFile(ctx context.Context, input string, several bool, spare func(string) error, visit func(*content) error) ([]Skipped, error) {
	if file, err := openFile(input); err == nil {
		defer file.close()
		if ingest.Sniff(file.head) != ingest.KindArchive {
			if several {
				file.name = input
			}
			if err := visit(file); err != nil {
				return nil, fmt.Errorf("%s: %w", input, err)
			}
			return nil, nil
		}
	}
	source := ingest.Source{Location: input, Seed: freshSeed}
	var files tally
	err := files.walk(ctx, source, spare, func(file *content) error {
		if several {
			file.name = source.String() + "/" + file.name
		}
		return visit(file)
	})
	return files.skipped, err
}
