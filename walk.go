package chirpline

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/chirpline/chirpline/ingest"
)

// maxUnreadable is the share of a folder's or archive's files that may be unreadable. One always may.
const maxUnreadable = 0.1

// Skipped is a file of a folder or archive that was not used.
type Skipped struct {
	Item   string
	Reason error
}

// tally counts what became of a source's files.
type tally struct {
	used    int
	skipped []Skipped
}

// note records one file: as used if problem is nil.
func (t *tally) note(item string, problem error) {
	if problem == nil {
		t.used++
	} else {
		t.skipped = append(t.skipped, Skipped{Item: item, Reason: problem})
	}
}

// verdict fails a source that gave nothing, or lost so much that the rest would mislead.
func (t *tally) verdict(source ingest.Source) error {
	var unreadable []Skipped
	for _, file := range t.skipped {
		if !ingest.Stray(file.Item, file.Reason) {
			unreadable = append(unreadable, file)
		}
	}
	var problem string
	switch total := t.used + len(unreadable); {
	case total == 0 && len(t.skipped) == 0:
		return fmt.Errorf("%s: there are no files in it", source)
	case t.used == 0:
		problem = "nothing in it can be used"
	case len(unreadable) > 1 && float64(len(unreadable)) > maxUnreadable*float64(total):
		problem = fmt.Sprintf("%d of %d files cannot be used", len(unreadable), total)
	default:
		return nil
	}
	first := t.skipped[0]
	if len(unreadable) > 0 {
		first = unreadable[0]
	}
	return fmt.Errorf("%s: %s: %s: %w", source, problem, first.Item, first.Reason)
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
