package evaluate

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Row is one method's scores on one item of a named set.
type Row struct {
	Set, Item, Label, Method string
	Scores
}

// Summary is one method's scores over a set. The SNR figures leave out constant
// frames, and are NaN if there is no other.
type Summary struct {
	Set, Method string
	Items       int
	MeanPSNR    float64
	// MedianSNR is the figure to quote for spectrograms, where a few exact
	// recoveries distort a mean.
	MedianSNR float64
	MeanSNR   float64
	MeanSSIM  float64
	MeanMSE   float64
}

// MarshalJSON writes NaN, which JSON lacks, as null.
func (s Summary) MarshalJSON() ([]byte, error) {
	nullable := func(v float64) any {
		if math.IsNaN(v) {
			return nil
		}
		return v
	}
	return json.Marshal(map[string]any{
		"set": s.Set, "method": s.Method, "items": s.Items,
		"mean_psnr_db": s.MeanPSNR, "median_snr_db": nullable(s.MedianSNR), "mean_snr_db": nullable(s.MeanSNR),
		"mean_ssim": s.MeanSSIM, "mean_mse": s.MeanMSE,
	})
}

// BySet splits rows by set, in order of first appearance. The groups may share
// memory with rows.
func BySet(rows []Row) [][]Row {
	return groupBy(rows, func(r Row) string { return r.Set })
}

// ByMethod is BySet for methods.
func ByMethod(rows []Row) [][]Row {
	return groupBy(rows, func(r Row) string { return r.Method })
}

// groupBy copies nothing where a key's rows are adjacent, as they are in a run's results.
func groupBy(rows []Row, key func(Row) string) (groups [][]Row) {
	places := map[string]int{}
	for len(rows) > 0 {
		name, n := key(rows[0]), 1
		for n < len(rows) && key(rows[n]) == name {
			n++
		}
		if place, seen := places[name]; seen {
			groups[place] = append(groups[place], rows[:n]...)
		} else {
			places[name], groups = len(groups), append(groups, rows[:n:n])
		}
		rows = rows[n:]
	}
	return groups
}

// Summarize gives a Summary for each set and method, in order of first appearance.
func Summarize(rows []Row) (summaries []Summary) {
	for _, set := range BySet(rows) {
		for _, method := range ByMethod(set) {
			summaries = append(summaries, summarize(method))
		}
	}
	return summaries
}

func summarize(rows []Row) Summary {
	s := Summary{Set: rows[0].Set, Method: rows[0].Method, Items: len(rows)}
	var snrs []float64
	for _, row := range rows {
		s.MeanPSNR += row.PSNR
		s.MeanSSIM += row.SSIM
		s.MeanMSE += row.MSE
		if !math.IsNaN(row.SNR) {
			snrs = append(snrs, row.SNR)
		}
	}
	s.MeanPSNR /= float64(len(rows))
	s.MeanSSIM /= float64(len(rows))
	s.MeanMSE /= float64(len(rows))
	s.MedianSNR, s.MeanSNR = Median(snrs), floats.Sum(snrs)/float64(len(snrs))
	return s
}

// Median returns the middle of values, the mean of the middle two, or NaN for none.
func Median(values []float64) float64 {
	n := len(values)
	if n == 0 {
		return math.NaN()
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}

// Showcase returns the indices of the best, median and worst of rows by PSNR.
// Ties go by item name, so the order of rows does not change the choice. There
// must be at least one row.
func Showcase(rows []Row) (best, median, worst int) {
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(rows[b].PSNR, rows[a].PSNR), cmp.Compare(rows[a].Item, rows[b].Item))
	})
	return order[0], order[len(order)/2], order[len(order)-1]
}
