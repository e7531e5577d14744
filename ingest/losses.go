package ingest

import (
	"errors"
	"fmt"
)

// DefaultUnreadable is the share of a source's items that may be unreadable. Unless a share is
// given, one item always may.
const DefaultUnreadable = 0.1

// ErrTooManyUnreadable reports a source that lost so much that the rest would mislead.
var ErrTooManyUnreadable = errors.New("items are unreadable")

// Losses counts the items of a source that were skipped.
type Losses struct {
	skipped, unreadable int
	example             error // the first unreadable item, or else the first stray
}

// Add counts a skipped item. A stray, such as a README, is not held against the source.
func (l *Losses) Add(item string, reason error, stray bool) {
	if l.skipped == 0 || !stray && l.unreadable == 0 {
		l.example = fmt.Errorf("%q: %w", item, reason)
	}
	if l.skipped++; !stray {
		l.unreadable++
	}
}

// Check fails a source with no usable item, or with more than a share unreadable; nil means the default.
func (l *Losses) Check(usable int, share *float64) error {
	switch {
	case usable == 0 && l.skipped == 0:
		return errors.New("it holds no items")
	case usable == 0:
		return fmt.Errorf("none of its %d items is usable; %w", l.skipped, l.example)
	}
	total := float64(usable + l.unreadable)
	if share == nil {
		share = new(max(DefaultUnreadable, 1/total))
	}
	if float64(l.unreadable)/total > *share {
		return fmt.Errorf("%d of %.0f %w, more than the %.3g%% allowed; %w", l.unreadable, total, ErrTooManyUnreadable, 100**share, l.example)
	}
	return nil
}
