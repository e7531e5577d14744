package ingest

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// findBody works out the layout from the sheet's first rows.
func (t *table) findBody() error {
	const sampleRows, sampleCells = 200, 1 << 20
	var rows []tableRow
	cellCount := 0
	err := t.rows(func(line int, cells []string) error {
		if len(rows) == 0 && !slices.ContainsFunc(cells, looksNumeric) || isComment(cells) {
			t.header = slices.Clone(cells)
			return nil
		}
		rows, cellCount = append(rows, tableRow{line, slices.Clone(cells)}), cellCount+len(cells)
		if len(rows) >= sampleRows || len(rows) > 2 && cellCount > sampleCells {
			return io.EOF
		}
		return nil
	})
	if err != nil && err != io.EOF { //nolint:errorlint // our own signal to stop
		return err
	}
	if len(rows) == 0 {
		return errNoNumbers
	}
	typical := rows[len(rows)/2].cells
	for len(rows) > 1 && isHeading(rows[0].cells, typical) {
		t.header, rows = rows[0].cells, rows[1:]
	}
	t.firstLine = rows[0].line
	return t.findColumns(rows)
}

var errNoNumbers = fmt.Errorf("%w: text that is not a table of numbers", ErrUnknownFormat)

func isComment(cells []string) bool {
	return strings.HasPrefix(cells[0], "#") && !looksNumeric(cells[0])
}

// isHeading says whether a row above the numbers is a title, a note such as
// "Rate,8000", or the column numbers that pandas writes.
func isHeading(cells, typical []string) bool {
	text := slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
	switch {
	case !slices.ContainsFunc(cells, looksNumeric):
		return true
	case !looksNumeric(cells[text]) && text < len(typical) && looksNumeric(typical[text]) && (len(cells) != len(typical) || len(cells) == 2):
		return true
	case !looksNumeric(cells[text]) && countNumbers(cells) < countNumbers(typical)-1:
		return true
	case cells[0] == "" && typical[0] != "":
		return countsUp(cells[1:])
	case !looksNumeric(cells[0]):
		cells = cells[1:]
	case cells[0] != "0":
		return false
	}
	// Among whole numbers, a row that counts up may well be data.
	return len(cells) > 2 && countsUp(cells) && strings.ContainsAny(strings.Join(typical, ""), marks)
}

func countNumbers(cells []string) (n int) {
	for _, cell := range cells {
		if looksNumeric(cell) {
			n++
		}
	}
	return n
}

// countsUp says whether the cells number themselves, from 0 or from 1.
func countsUp(cells []string) bool {
	first := 0
	if cells[0] == "1" {
		first = 1
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

// findColumns leaves out the columns at either side that hold no number, such
// as names and notes, and the index that pandas leaves unnamed.
func (t *table) findColumns(rows []tableRow) error {
	hasNumber := func(column int) bool {
		return slices.ContainsFunc(rows, func(row tableRow) bool { return column < len(row.cells) && looksNumeric(row.cells[column]) })
	}
	t.end = len(rows[0].cells)
	for t.start < t.end && !hasNumber(t.start) {
		t.start++
	}
	for t.start < t.end && !hasNumber(t.end-1) {
		t.end--
	}
	if len(t.header) >= t.end && t.start < t.end-1 && t.header[t.start] == "" {
		t.start++
	}
	if t.start == t.end || 2*t.countProse(rows) > len(rows) {
		return errNoNumbers
	}
	return nil
}

// countProse counts the rows that read like a document or a list of files, not like data with a flaw.
func (t *table) countProse(rows []tableRow) (n int) {
	isWord := func(cell string) bool { return cell != "" && !looksNumeric(cell) }
	for _, row := range rows {
		cells := row.cells[min(t.start, len(row.cells)):min(t.end, len(row.cells))]
		if len(cells) == 0 || slices.ContainsFunc(cells, isWord) || slices.ContainsFunc(row.cells, hasMediaExtension) {
			n++
		}
	}
	return n
}

// findSplitDecimals tells one column with decimal commas from two columns of whole numbers.
func (t *table) findSplitDecimals() error {
	if t.separator != ',' || t.end > 2 || t.start > 0 {
		return nil
	}
	var pair tableRow
	proven := len(t.header) == 1
	notSplit := t.rows(func(line int, cells []string) error {
		switch {
		case line < t.firstLine || isComment(cells):
		case len(cells) > 2 || strings.ContainsAny(cells[0], marks) || len(cells) == 2 && !isFraction(cells[1]):
			return io.EOF
		case len(cells) == 2:
			proven = proven || cells[0] == "-0" || len(cells[1]) > 1 && cells[1][0] == '0'
			pair = tableRow{line, slices.Clone(cells)}
		}
		return nil
	})
	if notSplit != nil || pair.cells == nil || !proven && len(t.header) == 2 {
		return nil //nolint:nilerr // reading the body reports a real error
	}
	if t.split = proven; !proven {
		return fmt.Errorf("line %d: %q may be two numbers or one with a decimal comma: add a first line that names each column",
			pair.line, strings.Join(pair.cells, ","))
	}
	return nil
}

// isFraction says whether a cell could be what follows a decimal comma.
func isFraction(cell string) bool {
	return cell[0] >= '0' && cell[0] <= '9' && !strings.ContainsAny(cell, marks)
}
