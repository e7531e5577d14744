package ingest

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// readTable reads a sheet of numbers. Titles, a header and a column of row
// names are left out; anything else that is not a number is an error.
func readTable(r io.Reader) (Array, error) {
	s, err := readSheet(r)
	if err != nil {
		return Array{}, err
	}
	t := &table{sheet: s}
	if err := t.findBody(); err != nil {
		return Array{}, err
	}
	if err := t.findSplitDecimals(); err != nil {
		return Array{}, err
	}
	return t.numbers()
}

// table is the layout of the numbers in a sheet.
type table struct {
	sheet
	header    []string // the last line of text above the numbers
	firstLine int
	skip      int  // leading columns that are empty or name the rows
	width     int  // cells of a row, with those
	split     bool // a single column whose decimal commas were taken for separators
}

type tableRow struct {
	line  int
	cells []string
}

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
	t.firstLine, t.width = rows[0].line, len(rows[0].cells)
	return t.findRowNames(rows)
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
	case !looksNumeric(cells[text]) && (len(cells) != len(typical) || text == 0 && len(cells) == 2 && looksNumeric(typical[0])):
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

// findRowNames skips the leading columns that hold no number, and the index that pandas leaves unnamed.
func (t *table) findRowNames(rows []tableRow) error {
	numeric := func(row tableRow) bool { return t.skip < len(row.cells) && looksNumeric(row.cells[t.skip]) }
	for t.skip < t.width && !slices.ContainsFunc(rows, numeric) {
		t.skip++
	}
	if len(t.header) == t.width && t.skip < t.width-1 && t.header[t.skip] == "" {
		t.skip++
	}
	prose := 0
	for _, row := range rows {
		if len(row.cells) <= t.skip || !looksNumeric(row.cells[len(row.cells)-1]) || slices.ContainsFunc(row.cells, hasMediaExtension) {
			prose++
		}
	}
	if t.skip == t.width || 2*prose > len(rows) {
		return errNoNumbers
	}
	return nil
}

// body visits the rows of numbers, without their names.
func (t *table) body(visit func(line int, cells []string) error) error {
	return t.rows(func(line int, cells []string) error {
		switch {
		case line < t.firstLine || isComment(cells):
			return nil
		case t.split:
			return visit(line, []string{strings.Join(cells, ",")})
		case len(cells) != t.width:
			return fmt.Errorf("line %d has %d cells, but line %d has %d", line, len(cells), t.firstLine, t.width)
		}
		return visit(line, cells[t.skip:])
	})
}

// findSplitDecimals tells one column with decimal commas from two columns of whole numbers.
func (t *table) findSplitDecimals() error {
	if t.separator != ',' || t.width > 2 || t.skip > 0 {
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

func (t *table) decimalMark() (byte, error) {
	if t.split {
		return ',', nil
	}
	var evidence markEvidence
	// Reading the numbers meets any error again.
	_ = t.body(func(line int, cells []string) error {
		for _, cell := range cells {
			evidence.add(line, cell)
		}
		if evidence.proven != 0 {
			return io.EOF
		}
		return nil
	})
	return evidence.decimalMark(t.separator)
}

func (t *table) numbers() (Array, error) {
	decimal, err := t.decimalMark()
	if err != nil {
		return Array{}, err
	}
	var values []float32
	rows := 0
	err = t.body(func(line int, cells []string) error {
		if len(values)+len(cells) > MaxValues {
			return fmt.Errorf("the table is %w", tooLarge("numbers", MaxValues))
		}
		for i, cell := range cells {
			value, ok := parseGrouped(cell, decimal)
			if !ok {
				return fmt.Errorf("line %d, column %d: %.40q is not a finite number with %q as its decimal mark",
					line, t.skip+i+1, cell, string(rune(decimal)))
			}
			values = append(values, value)
		}
		rows++
		return nil
	})
	if err != nil {
		return Array{}, err
	}
	return Array{[]int{rows, len(values) / rows}, values}, nil
}
