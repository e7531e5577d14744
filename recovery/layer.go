package recovery

import "github.com/chirpline/chirpline/internal/kernel"

// A layer's sum has up to three terms, always added in this order.
const (
	fromInput = iota
	fromPrevious
	fromBelow
	termCount
)

// activate computes one layer at one column, with the threshold fused into the product.
// The terms before first are already summed in partial.
func (t *Tape) activate(p pass, layer, column, first int, partial []float32) {
	l, state := t.plan.layer(column%t.plan.spec.Cycle, layer), &t.states[layer]
	t.sum(p, layer, column, first, min(fromBelow+layer, termCount), &kernel.Product{
		C: state.from(0, column), CRow: state.perFrame, Init: partial,
		Finish: kernel.Shrink, Low: l.low, High: l.high,
	})
}

// sum runs a product of terms [first, end) of a layer, given where the result goes. Neighbouring
// terms that suit the same kernel go in one call.
func (t *Tape) sum(p pass, layer, column, first, end int, to *kernel.Product) {
	spec, l := &t.plan.spec, t.plan.layer(column%t.plan.spec.Cycle, layer)
	terms := [termCount]kernel.Segment{t.input.acrossFrames(column), t.states[p.last].acrossFrames(column - p.direction)}
	if end > fromBelow {
		terms[fromBelow] = t.states[layer-1].acrossFrames(column)
	}
	var sparse [termCount]bool
	for i := first; i < end && l.byRows.Data != nil; i++ {
		// A lone frame waits on memory either way, so it loses nothing by looking for zeros.
		sparse[i] = t.frames == 1 || i != fromInput && mostlyZero(&terms[i], t.frames)
	}
	product := *to
	product.Rows, product.Cols = t.frames, spec.Size
	for first < end {
		next := first + 1
		for next < end && sparse[next] == sparse[first] {
			next++
		}
		b, depth := l.stacked, [termCount]int{0, spec.Rows, spec.Rows + spec.Size}[first]
		if sparse[first] {
			b = l.byRows
		}
		product.A, product.B, product.SkipZeros, product.Finish = terms[first:next], b.From(depth, 0), sparse[first], kernel.Store
		if next == end {
			product.Finish = to.Finish
		}
		product.Run()
		product.Init, product.InitRow, first = product.C, product.CRow, next
	}
}

// mostlyZero judges from a sample whether skipping zeros would be faster. Either choice gives the same values.
func mostlyZero(s *kernel.Segment, rows int) bool {
	const spacing, shortest = 5, 64
	if s.Depth < shortest {
		return false
	}
	nonzero := 0
	for row, k := 0, 0; k < s.Depth; k += spacing {
		if s.Data[row*s.Row+k] != 0 {
			nonzero++
		}
		if row++; row == rows {
			row = 0
		}
	}
	return 3*nonzero*spacing < s.Depth
}
