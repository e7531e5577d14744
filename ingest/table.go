package ingest

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// readTable reads a sheet of numbers. Titles, a header, and columns of names or
// notes are left out; anything else that is not a number is an error.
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
	header     []string // the last line of text above the numbers
	firstLine  int
	start, end int  // the columns that hold numbers
	split      bool // a single column whose decimal commas were taken for separators
}

type tableRow struct {
	line  int
	cells []string
}

// body visits the rows of numbers, without their names and notes.
func (t *table) body(visit func(line int, cells []string) error) error {
	return t.rows(func(line int, cells []string) error {
		switch {
		case line < t.firstLine || isComment(cells):
			return nil
		case t.split:
			return visit(line, []string{strings.Join(cells, ",")})
		case len(cells) < t.end || slices.ContainsFunc(cells[t.end:], looksNumeric):
			return fmt.Errorf("line %d ends at column %d, but the numbers of line %d end at column %d", line, len(cells), t.firstLine, t.end)
		}
		return visit(line, cells[t.start:t.end])
	})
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
					line, t.start+i+1, cell, string(rune(decimal)))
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
