package ingest

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// sheet is delimited text as spreadsheets and scripts save it.
type sheet struct {
	text      []byte
	separator rune // a space stands for any run of spaces
}

func readSheet(r io.Reader) (sheet, error) {
	text, err := readLimited(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())), 0)
	if err != nil {
		return sheet{}, err
	}
	if !bytes.Contains(text, []byte("\n")) { // Excel's "CSV (Macintosh)"
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return sheet{text, findSeparator(text)}, nil
}

// findSeparator returns the first candidate that most of the last lines have
// outside quotes. Those lines are past any title. The comma comes late because
// it may be a decimal mark.
func findSeparator(text []byte) rune {
	const candidates, sample = "\t;|, ", 200
	var votes [len(candidates)]int
	lines := 0
	for len(text) > 0 && lines < sample {
		start := bytes.LastIndexByte(text, '\n')
		line := bytes.Trim(text[start+1:], " \r")
		if text = text[:max(start, 0)]; len(line) == 0 || line[0] == '#' {
			continue
		}
		lines++
		var bare []byte
		for i, part := range bytes.Split(line, []byte(`"`)) {
			if i%2 == 0 {
				bare = append(bare, part...)
			}
		}
		for i := range candidates {
			if bytes.IndexByte(bare, candidates[i]) >= 0 {
				votes[i]++
			}
		}
	}
	if i := slices.IndexFunc(votes[:], func(n int) bool { return 2*n > lines }); i >= 0 {
		return rune(candidates[i])
	}
	return ','
}

// rows calls visit with the number and trimmed cells of each line, without its
// trailing empty cells. Blank lines are left out. The slice is reused.
func (s sheet) rows(visit func(line int, cells []string) error) error {
	reader := csv.NewReader(bytes.NewReader(s.text))
	reader.Comma, reader.FieldsPerRecord = s.separator, -1
	reader.LazyQuotes, reader.ReuseRecord = true, true
	reader.TrimLeadingSpace = s.separator != '\t'
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		used := 0
		for i := range cells {
			if cells[i] = strings.TrimSpace(cells[i]); cells[i] != "" {
				used = i + 1
			}
		}
		if used == 0 {
			continue
		}
		line, _ := reader.FieldPos(0)
		if err := visit(line, cells[:used]); err != nil {
			return err
		}
	}
}

// ReadRecords calls visit for each line of a table as spreadsheets save it,
// with its number and its trimmed cells, which are valid during the call. Blank
// lines and a line's trailing empty cells are left out.
func ReadRecords(r io.Reader, visit func(line int, cells []string) error) error {
	s, err := readSheet(r)
	if err != nil {
		return err
	}
	return s.rows(visit)
}
