package featurex

import "slices"

// Confusion counts how recordings of each class were predicted.
type Confusion struct {
	Classes []string // sorted; the empty name stands for silent recordings, which get no prediction
	Counts  [][]int  // by true class, then by predicted class
}

// Confuse compares predictions with labels. Recordings without a label are left out.
func Confuse(labels, predicted []string) Confusion {
	var names []string
	for i, label := range labels {
		if label != "" {
			names = append(names, label, predicted[i])
		}
	}
	c := Confusion{Classes: slices.Compact(slices.Sorted(slices.Values(names)))}
	for range c.Classes {
		c.Counts = append(c.Counts, make([]int, len(c.Classes)))
	}
	for pair := range slices.Chunk(names, 2) {
		truth, _ := slices.BinarySearch(c.Classes, pair[0])
		guess, _ := slices.BinarySearch(c.Classes, pair[1])
		c.Counts[truth][guess]++
	}
	return c
}

// Accuracy returns the share of the recordings that were predicted rightly, or zero without any.
func (c Confusion) Accuracy() float64 {
	right, all := 0, 0
	for truth, row := range c.Counts {
		right += row[truth]
		for _, count := range row {
			all += count
		}
	}
	return float64(right) / float64(max(all, 1))
}
