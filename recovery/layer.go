package recovery

import "github.com/chirpline/chirpline/internal/kernel"

// lookEvery is the number of columns between looks at how sparse a layer's state is.
const lookEvery = 8

// activate computes one layer at one column, with the threshold fused into the product. Its terms
// are always added in one order, and neighbours that suit the same kernel go in one call.
func (t *Tape) activate(p pass, layer, column int) {
	l, state := t.plan.layer(column%t.plan.spec.Cycle, layer), &t.states[layer]
	t.segments = append(t.segments[:0], t.input.acrossFrames(column), t.states[p.last].acrossFrames(column-p.direction))
	sparse, recovering := [3]bool{1: t.sparse[p.last]}, l.byRows.Data != nil
	if layer > 0 {
		t.segments, sparse[2] = append(t.segments, t.states[layer-1].acrossFrames(column)), t.sparse[layer-1]
	}
	terms := t.segments
	product := kernel.Product{
		Rows: t.frames, Cols: state.width, C: state.from(0, column), CRow: state.perFrame,
		InitRow: state.perFrame, Low: l.low, High: l.high,
	}
	for first, next, depth := 0, 0, 0; first < len(terms); first = next {
		product.B, product.SkipZeros = l.stacked.From(depth, 0), sparse[first]
		// A lone frame waits on the cache, which delivers whole rows fastest.
		if sparse[first] || recovering && t.frames == 1 {
			product.B = l.byRows.From(depth, 0)
		}
		for ; next < len(terms) && sparse[next] == sparse[first]; next++ {
			depth += terms[next].Depth
		}
		if product.A = terms[first:next]; next == len(terms) {
			product.Finish = kernel.Shrink
		}
		product.Run()
		product.Init = product.C
	}
	if recovering && column%lookEvery == 0 {
		t.sparse[layer] = worthSkipping(state.acrossFrames(column), t.frames)
	}
}

// worthSkipping judges from a sample whether skipping zeros would be faster. Either choice gives
// the same values. Skipping reads the weights again for each row, so it suits few rows best.
func worthSkipping(s kernel.Segment, rows int) bool {
	const spacing, shortest = 5, 64
	if s.Depth < shortest {
		return false
	}
	allowed := s.Depth / spacing / 3
	if rows == 1 {
		allowed *= 2
	}
	for row, k := 0, 0; k < s.Depth && allowed >= 0; k += spacing {
		if s.Data[row*s.Row+k] != 0 {
			allowed--
		}
		if row++; row == rows {
			row = 0
		}
	}
	return allowed >= 0
}
