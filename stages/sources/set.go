package sources

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"unique"

	"github.com/chirpline/chirpline/ingest"
	"github.com/chirpline/chirpline/schema"
	"github.com/chirpline/chirpline/stages/engine"
	"github.com/chirpline/chirpline/stages/store"
)

// DefaultUnreadable is the share of a source's items that may be unreadable
// before the run fails. Unless a share is given, one item always may.
const DefaultUnreadable = 0.1

// Set is the usable items of a source, in the source's order.
type Set struct {
	engine  *engine.Engine
	listing store.Hash
	index   *engine.Index
	labels  []string // of each usable item
}

// Item is one usable entry of a source and what the transform made of it.
type Item struct {
	Name, Label string
	Hash        store.Hash // of its bytes
	Note        string
	Matrices    []engine.Matrix
}

// Len is the number of usable items.
func (s *Set) Len() int { return len(s.labels) }

// Each visits the items without holding them all in memory.
func (s *Set) Each(visit func(Item) error) error {
	i := 0
	return s.each(func(row schema.ListingRow, result engine.Result) error {
		if result.Skipped != "" {
			return nil
		}
		i++
		return visit(Item{row.Name, cmp.Or(row.Label, s.labels[i-1]), contentOf(row), result.Note, result.Matrices})
	})
}

// Items returns all the items.
func (s *Set) Items() ([]Item, error) {
	items := make([]Item, 0, s.Len())
	err := s.Each(func(item Item) error { items = append(items, item); return nil })
	return items, err
}

func (s *Set) each(visit func(schema.ListingRow, engine.Result) error) error {
	return eachListed(s.engine, s.listing, func(row schema.ListingRow) error {
		if row.Problem != "" {
			return visit(row, engine.Result{Skipped: row.Problem})
		}
		result, err := s.index.Get(contentOf(row))
		if err != nil {
			return err
		}
		return visit(row, result)
	})
}

// survey labels the usable items, reports the others, and refuses a source
// with too many of those.
func (s *Set) survey(spec Spec, source ingest.Source) error {
	var names []string
	var skipped, unreadable []schema.SkippedRow
	hasher := sha256.New()
	err := s.each(func(row schema.ListingRow, result engine.Result) error {
		if result.Skipped == "" {
			names = append(names, row.Name)
			_, err := fmt.Fprintf(hasher, "%q%q%s", row.Name, row.Label, row.Content)
			return err
		}
		skipped = append(skipped, schema.SkippedRow{Item: row.Name, Reason: result.Skipped})
		if stray := row.Stray || result.Note == unknownFormat && ingest.Stray(row.Name, ingest.ErrUnknownFormat); !stray {
			unreadable = append(unreadable, skipped[len(skipped)-1])
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := checkShare(len(names), skipped, unreadable, spec.Unreadable); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	if s.labels, err = source.Label(names); err != nil {
		return err
	}
	for i, label := range s.labels {
		s.labels[i] = unique.Make(label).Value() // or each would keep its item's name in memory
		_, _ = fmt.Fprintf(hasher, "%q", label)
	}
	if !spec.Quiet {
		s.report(spec.Name, engine.Input{Source: source.String(), Hash: store.Hash(hasher.Sum(nil)), Items: s.Len()}, skipped)
	}
	return nil
}

func (s *Set) report(name string, input engine.Input, skipped []schema.SkippedRow) {
	input.Skipped = len(skipped)
	s.engine.Input(name, func(noted *engine.Input) { *noted = input })
	for _, row := range skipped {
		s.engine.Skip(row.Item, fmt.Sprintf("%s (%s)", row.Reason, name))
	}
	if len(skipped) > 0 {
		s.engine.Progress.Logger().Warn("skipped items", "source", name, "count", len(skipped), "first", skipped[0].Item, "reason", skipped[0].Reason)
	}
}

func checkShare(usable int, skipped, unreadable []schema.SkippedRow, limit *float64) error {
	if usable == 0 {
		if len(skipped) == 0 {
			return errors.New("it holds no items")
		}
		first := slices.Concat(unreadable, skipped)[0]
		return fmt.Errorf("none of its %d items is usable; %q: %s", len(skipped), first.Item, first.Reason)
	}
	total := float64(usable + len(unreadable))
	share := max(DefaultUnreadable, 1/total)
	if limit != nil {
		share = *limit
	}
	if float64(len(unreadable))/total > share {
		return fmt.Errorf("%d of %.0f items are unreadable, more than the %.3g%% allowed (ingest.unreadable); %q: %s",
			len(unreadable), total, 100*share, unreadable[0].Item, unreadable[0].Reason)
	}
	return nil
}
