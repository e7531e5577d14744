package ingest

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// looksNumeric says whether a cell is meant as a number, in any notation, or marks a missing one.
func looksNumeric(cell string) bool {
	body := strings.TrimLeft(cell, "+-−")
	foreign := func(r rune) bool { return !unicode.IsDigit(r) && !strings.ContainsRune(".,．'’ \u00a0\u202f", r) }
	if !strings.ContainsFunc(body, foreign) {
		return strings.ContainsFunc(body, unicode.IsDigit)
	}
	switch strings.ToLower(body) {
	case "na", "n/a", "null", "none", "#n/a", "#div/0!", "#value!", "#num!", "#ref!":
		return true
	}
	_, err := strconv.ParseFloat(strings.Map(plainDigit, body), 64)
	return !errors.Is(err, strconv.ErrSyntax)
}

// isGrouped says whether every mark in a cell could be separating thousands, as in 1,234,567.
func isGrouped(cell string, mark byte) bool {
	whole := strings.TrimLeft(cell, "+-−")
	if last := strings.LastIndexAny(whole, ".,"); last >= 0 && whole[last] != mark {
		whole = whole[:last]
	}
	first := strings.IndexByte(whole, mark)
	if first < 1 || first > 3 || whole[0] == '0' || (len(whole)-first)%4 != 0 {
		return false
	}
	for i := range len(whole) {
		isDigit := whole[i] >= '0' && whole[i] <= '9'
		if wantMark := i >= first && (i-first)%4 == 0; wantMark && whole[i] != mark || !wantMark && !isDigit {
			return false
		}
	}
	return true
}

// markEvidence gathers what a table's cells say about its decimal mark.
type markEvidence struct {
	proven   byte // by a cell such as 0,5 that can be read only one way
	doubtful [2]struct {
		line int
		cell string
	} // the first cells like 1.234 and like 1,234
}

const marks = ".,"

func (e *markEvidence) add(line int, cell string) {
	last := strings.LastIndexAny(cell, marks)
	if e.proven != 0 || last < 0 {
		return
	}
	which := strings.IndexByte(marks, cell[last])
	switch {
	case !isGrouped(cell, cell[last]):
		e.proven = marks[which]
	case strings.IndexByte(cell, cell[last]) != last:
		e.proven = marks[1-which]
	case e.doubtful[which].cell == "":
		e.doubtful[which].line, e.doubtful[which].cell = line, cell
	}
}

// decimalMark settles the mark. Without proof it accepts only the one that goes
// with the separator: a comma with semicolons, a point with anything else.
func (e *markEvidence) decimalMark(separator rune) (byte, error) {
	if e.proven != 0 {
		return e.proven, nil
	}
	usual := 0
	if separator == ';' {
		usual = 1
	}
	if other := e.doubtful[1-usual]; other.cell != "" {
		return 0, fmt.Errorf("line %d: %q may have a decimal mark or a thousands separator: save it with decimal points, no thousands separators and commas between columns",
			other.line, other.cell)
	}
	return marks[usual], nil
}

// parseGrouped reads a finite number with the given decimal mark, and maybe the other mark between its thousands.
func parseGrouped(cell string, decimal byte) (float32, bool) {
	if thousands := '.' + ',' - decimal; strings.IndexByte(cell, thousands) >= 0 {
		if !isGrouped(cell, thousands) {
			return 0, false
		}
		cell = strings.ReplaceAll(cell, string(rune(thousands)), "")
	}
	return ParseNumber(cell)
}

// plainDigit maps a spreadsheet's typography to what strconv reads. A plain
// space is kept, since it may stand between two numbers.
func plainDigit(r rune) rune {
	switch r {
	case ',':
		return '.'
	case '−':
		return '-'
	case '\'', '’', '\u00a0', '\u202f':
		return -1
	}
	return r
}

// ParseNumber reads one finite number without thousands separators, whose decimal mark is a point or a comma.
func ParseNumber(cell string) (float32, bool) {
	value, err := strconv.ParseFloat(strings.Map(plainDigit, cell), 64)
	return float32(value), err == nil && math.Abs(value) <= math.MaxFloat32
}
