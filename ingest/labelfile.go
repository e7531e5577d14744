package ingest

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// labelsFromFile looks names up in a sheet with a column of file names and one of labels.
func labelsFromFile(location string, names []string) ([]string, error) {
	rows, err := readLabelRows(location)
	if err != nil {
		return nil, err
	}
	index := newFileIndex(names)
	fileColumn, first := index.bestColumn(rows)
	if fileColumn < 0 {
		return nil, errors.New("no column names any of the source's files")
	}
	labelColumn, err := findLabelColumn(rows[:first], rows[first].cells, fileColumn)
	if err != nil {
		return nil, err
	}
	byFile := map[string]string{}
	for _, row := range rows[first:] {
		if len(row.cells) <= max(fileColumn, labelColumn) {
			continue
		}
		cell, label := row.cells[fileColumn], row.cells[labelColumn]
		if strings.ContainsRune(cell+label, utf8.RuneError) {
			return nil, fmt.Errorf("line %d is not UTF-8: save the file as CSV UTF-8", row.line)
		}
		switch files := index.find(cell); {
		case len(files) > 1:
			return nil, fmt.Errorf("line %d: %q may be %s or %s: give its whole path", row.line, cell, files[0], files[1])
		case len(files) == 0: // a list may cover more than one source
		case byFile[files[0]] != "" && byFile[files[0]] != label:
			return nil, fmt.Errorf("line %d: %s is labelled both %q and %q", row.line, files[0], byFile[files[0]], label)
		default:
			byFile[files[0]] = label
		}
	}
	if len(byFile) == 0 {
		return nil, errors.New("the column of labels is empty")
	}
	labels := make([]string, len(names))
	for i, name := range names {
		labels[i] = byFile[fileKey(name)]
	}
	return labels, nil
}

func readLabelRows(location string) (rows []tableRow, err error) {
	file, err := os.Open(location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	err = ReadRecords(file, func(line int, cells []string) error {
		row := tableRow{line, make([]string, len(cells))}
		for i, cell := range cells {
			row.cells[i] = norm.NFC.String(cell)
		}
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// findLabelColumn goes by a heading, or else takes the only other column.
func findLabelColumn(above []tableRow, firstRow []string, fileColumn int) (int, error) {
	for _, heading := range []string{"label", "class", "category"} {
		for _, row := range above {
			column := slices.IndexFunc(row.cells, func(cell string) bool { return strings.EqualFold(cell, heading) })
			if column >= 0 && column != fileColumn && len(row.cells) > fileColumn {
				return column, nil
			}
		}
	}
	var others []int
	for column, cell := range firstRow {
		if column != fileColumn && cell != "" {
			others = append(others, column)
		}
	}
	if len(others) != 1 {
		return 0, fmt.Errorf("%d columns stand beside the file names: head the one with the labels \"label\"", len(others))
	}
	return others[0], nil
}

func fileKey(name string) string { return norm.NFC.String(stackFile(name)) }

// fileIndex finds files by the ways people write them: with more or fewer
// leading folders, either kind of slash, and with or without the extension.
type fileIndex struct {
	whole   map[string]bool
	endings map[string][]string
}

func newFileIndex(names []string) fileIndex {
	index := fileIndex{map[string]bool{}, map[string][]string{}}
	for _, name := range names {
		file := fileKey(name)
		if index.whole[file] {
			continue
		}
		index.whole[file] = true
		for ending, more := file, true; more; _, ending, more = strings.Cut(ending, "/") {
			index.endings[ending] = append(index.endings[ending], file)
			if stem := strings.TrimSuffix(ending, path.Ext(ending)); stem != ending {
				index.endings[stem] = append(index.endings[stem], file)
			}
		}
	}
	return index
}

func (x fileIndex) find(cell string) []string {
	written := path.Clean(strings.ReplaceAll(cell, `\`, "/"))
	if files := x.endings[written]; len(files) > 0 && !x.whole[written] {
		return files
	}
	for ending, more := written, true; more; _, ending, more = strings.Cut(ending, "/") {
		if x.whole[ending] {
			return []string{ending}
		}
	}
	return nil
}

// bestColumn returns the column that names the most files, or -1, and the first row in which it names one.
func (x fileIndex) bestColumn(rows []tableRow) (column, firstRow int) {
	var named []map[string]bool
	for _, row := range rows {
		for i, cell := range row.cells {
			if i == len(named) {
				named = append(named, map[string]bool{})
			}
			if files := x.find(cell); len(files) > 0 {
				named[i][files[0]] = true
			}
		}
	}
	column, most := -1, 0
	for i, files := range named {
		if len(files) > most {
			column, most = i, len(files)
		}
	}
	return column, slices.IndexFunc(rows, func(row tableRow) bool {
		return column >= 0 && column < len(row.cells) && len(x.find(row.cells[column])) > 0
	})
}
