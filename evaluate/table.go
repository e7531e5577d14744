package evaluate

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// tableItems is how many items of a set Table lists: as many as the paper's Table I.
const tableItems = 6

// Table lays out rows for a terminal. Each set gets the SNR and PSNR of its
// first items by method, as in the paper's Table I, then a summary of all.
func Table(rows []Row) string {
	var text strings.Builder
	for i, set := range BySet(rows) {
		if i > 0 {
			text.WriteByte('\n')
		}
		methods := ByMethod(set)
		text.WriteString(align(append(itemLines(methods), summaryLines(methods)...)))
	}
	return text.String()
}

// itemLines gives the heading and a line for each item shown.
func itemLines(methods [][]Row) [][]string {
	heading := []string{"SNR / PSNR, dB"}
	if set := methods[0][0].Set; set != "" {
		heading[0] = printable(set) + ": " + heading[0]
	}
	for _, rows := range methods {
		heading = append(heading, rows[0].Method)
	}
	lines := [][]string{heading}
	for _, item := range shownItems(methods) {
		line := []string{printable(item)}
		for _, rows := range methods {
			line = append(line, itemCell(rows, item))
		}
		lines = append(lines, line)
	}
	return lines
}

// shownItems draws on the method that scored the fewest items, so that no cell is empty.
func shownItems(methods [][]Row) (items []string) {
	fewest := methods[0]
	for _, rows := range methods {
		if len(rows) < len(fewest) {
			fewest = rows
		}
	}
	for _, row := range fewest[:min(len(fewest), tableItems)] {
		items = append(items, row.Item)
	}
	return items
}

func itemCell(rows []Row, item string) string {
	for _, row := range rows {
		if row.Item == item {
			return decibelPair(row.SNR, row.PSNR)
		}
	}
	return "-"
}

func summaryLines(methods [][]Row) [][]string {
	lines := [][]string{{"median SNR / mean PSNR"}, {"mean SSIM"}, {"items scored"}}
	for _, rows := range methods {
		s := summarize(rows)
		lines[0] = append(lines[0], decibelPair(s.MedianSNR, s.MeanPSNR))
		lines[1] = append(lines[1], fmt.Sprintf("%.3f", s.MeanSSIM))
		lines[2] = append(lines[2], strconv.Itoa(s.Items))
	}
	return lines
}

func decibelPair(snr, psnr float64) string {
	if math.IsNaN(snr) {
		return fmt.Sprintf("- / %5.2f", psnr)
	}
	return fmt.Sprintf("%.2f / %5.2f", snr, psnr)
}

// align sets the first cell of each line to the left and the rest to the right.
func align(lines [][]string) string {
	width := 0
	for _, line := range lines {
		width = max(width, len([]rune(line[0])))
	}
	var figures strings.Builder
	columns := tabwriter.NewWriter(&figures, 0, 0, 3, ' ', tabwriter.AlignRight)
	for _, line := range lines {
		_, _ = fmt.Fprintln(columns, strings.Join(line[1:], "\t")+"\t") // a strings.Builder never fails
	}
	_ = columns.Flush()
	var text strings.Builder
	for i, cells := range strings.SplitAfter(figures.String(), "\n")[:len(lines)] {
		fmt.Fprintf(&text, "%-*s%s", width, lines[i][0], cells)
	}
	return text.String()
}

// printable keeps a file's name from breaking the layout or steering the terminal.
func printable(name string) string {
	const longest = 32
	runes := []rune(name)
	for i, r := range runes {
		if !unicode.IsGraphic(r) {
			runes[i] = unicode.ReplacementChar
		}
	}
	if len(runes) > longest {
		return "…" + string(runes[len(runes)-longest+1:])
	}
	return string(runes)
}
