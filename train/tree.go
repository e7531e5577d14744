package train

import (
	"fmt"
	"slices"

	"github.com/chirpline/chirpline/internal/kernel"
	"github.com/chirpline/chirpline/matrix"
)

// Leaves returns how many leaves a batch is cut into. A leaf is as tall as a kernel's tile at
// most, and their number is even so that two cores share them equally.
func Leaves(batch int) int {
	leaves := (batch + kernel.TileRows - 1) / kernel.TileRows
	return min(batch, leaves+leaves%2)
}

// leafItems returns where a leaf starts and ends in the batch.
func leafItems(batch, leaf int) (first, end int) {
	leaves := Leaves(batch)
	return leaf * batch / leaves, (leaf + 1) * batch / leaves
}

// Sum is the part of a batch's mean loss and gradient that comes from leaves [First, Last).
type Sum struct {
	First, Last int
	Loss        float64
	Gradient    []float32
}

// sibling returns the node that the tree adds to node [first, last). The tree halves each range of
// leaves. ok is false for the root, and for a range that is no node.
func sibling(leaves, first, last int) (siblingFirst, siblingLast int, ok bool) {
	for low, high := 0, leaves; high-low > 1; {
		middle := (low + high) / 2
		switch {
		case first == low && last == middle:
			return middle, high, true
		case first == middle && last == high:
			return low, middle, true
		case last <= middle:
			high = middle
		default:
			low = middle
		}
	}
	return 0, 0, false
}

// takeSibling removes and returns the sibling of s, if it is among the waiting sums.
func takeSibling(leaves int, waiting *[]Sum, s Sum) (Sum, bool) {
	first, last, ok := sibling(leaves, s.First, s.Last)
	i := slices.IndexFunc(*waiting, func(w Sum) bool { return w.First == first && w.Last == last })
	if !ok || i < 0 {
		return Sum{}, false
	}
	found := (*waiting)[i]
	*waiting = slices.Delete(*waiting, i, i+1)
	return found, true
}

// absorb adds the sibling to s. Addition commutes exactly, so either may absorb the other.
func (s *Sum) absorb(other Sum) {
	matrix.Axpy(s.Gradient, 1, other.Gradient)
	s.First, s.Last, s.Loss = min(s.First, other.First), max(s.Last, other.Last), s.Loss+other.Loss
}

// Reduce adds up sums of whole subtrees that together cover every leaf once, in any order.
// It overwrites their gradients, and the result shares one of them.
func Reduce(leaves int, sums []Sum) (Sum, error) {
	waiting := make([]Sum, 0, len(sums))
	for _, s := range sums {
		if len(s.Gradient) != len(sums[0].Gradient) {
			return Sum{}, fmt.Errorf("gradients of %d and %d values cannot be added", len(sums[0].Gradient), len(s.Gradient))
		}
		for other, ok := takeSibling(leaves, &waiting, s); ok; other, ok = takeSibling(leaves, &waiting, s) {
			s.absorb(other)
		}
		waiting = append(waiting, s)
	}
	if len(waiting) != 1 || waiting[0].First != 0 || waiting[0].Last != leaves {
		return Sum{}, fmt.Errorf("%d partial gradients do not make up a batch of %d leaves", len(sums), leaves)
	}
	return waiting[0], nil
}
