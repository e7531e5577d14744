package ingest

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Label returns a label for each name, or "" where there is none. Pass the
// names of all usable entries: only together do they show whether an archive
// wraps its classes in a folder.
//
// The label is the one that the Labels file gives, or without that file the
// name of the topmost subfolder.
func (s Source) Label(names []string) ([]string, error) {
	if s.Labels != "" {
		labels, err := labelsFromFile(s.Labels, names)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Labels, withoutPath(err))
		}
		return labels, nil
	}
	wrapper := ""
	if info, err := os.Stat(s.Location); s.IsURL() || err == nil && !info.IsDir() {
		wrapper = wrapperFolder(names)
	}
	labels := make([]string, len(names))
	for i, name := range names {
		if folder, _, nested := strings.Cut(name[len(wrapper):], "/"); nested {
			labels[i] = norm.NFC.String(folder) // macOS spells accents differently
		}
	}
	return labels, nil
}

// wrapperFolder returns the leading folders, with a last slash, that all names
// share, short of the one that holds the files themselves.
func wrapperFolder(names []string) string {
	wrapper := ""
	for len(names) > 0 {
		folder, _, _ := strings.Cut(names[0][len(wrapper):], "/")
		longer, deeper := wrapper+folder+"/", false
		for _, name := range names {
			rest, ok := strings.CutPrefix(name, longer)
			if !ok {
				return wrapper
			}
			deeper = deeper || strings.Contains(rest, "/")
		}
		if !deeper {
			break
		}
		wrapper = longer
	}
	return wrapper
}
