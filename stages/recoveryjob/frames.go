package recoveryjob

import (
	"cmp"
	"slices"
	"unique"

	"github.com/chirpline/chirpline/stages/engine"
	"github.com/chirpline/chirpline/stages/sources"
	"github.com/chirpline/chirpline/stages/store"
)

// frame is a stored frame and, once the measure stage has seen it, its measurements.
type frame struct {
	digest           store.Hash
	values, measured place
}

// place is an engine.Matrix of known shape in a quarter of the memory.
type place struct {
	pack   unique.Handle[store.Hash]
	offset uint32
}

func placeOf(m engine.Matrix) place { return place{unique.Make(m.Pack), m.Offset} }

func (p place) matrix(rows, cols int) engine.Matrix {
	return engine.Matrix{Pack: p.pack.Value(), Offset: p.offset, Rows: rows, Cols: cols}
}

func frameOf(m engine.Matrix) frame { return frame{digest: m.Digest, values: placeOf(m)} }

func byDigest(a, b frame) int { return a.digest.Compare(b.digest) }

// distinct orders frames by digest and drops repeats, in place.
func distinct(frames []frame) []frame {
	slices.SortFunc(frames, byDigest)
	return slices.CompactFunc(frames, func(a, b frame) bool { return a.digest == b.digest })
}

func contains(sorted []frame, f frame) bool {
	_, found := slices.BinarySearchFunc(sorted, f, byDigest)
	return found
}

// set is a group of frames to score, in the order of their source. Duplicates
// each keep their row.
type set struct {
	name   string
	frames []frame
	names  []frameName
}

type frameName struct{ item, label string }

func (s *set) add(item sources.Item) {
	for i, m := range item.Matrices {
		name := item.Name
		if len(item.Matrices) > 1 {
			name = sources.FrameName(name, i)
		}
		s.frames, s.names = append(s.frames, frameOf(m)), append(s.names, frameName{name, item.Label})
	}
}

func eachFrame(groups [][]frame, visit func(*frame) error) error {
	for _, frames := range groups {
		for i := range frames {
			if err := visit(&frames[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

// addByPack queues the frames whose results are not cached, pack by pack, so
// that a remote worker fetches few packs for a task.
func addByPack(queue *engine.Queue, groups [][]frame, item func(*frame) engine.Item) error {
	var missing []*frame
	for _, frames := range groups {
		for i := range frames {
			if queue.Has(frames[i].digest) {
				queue.Reuse(1)
			} else {
				missing = append(missing, &frames[i])
			}
		}
	}
	slices.SortFunc(missing, func(a, b *frame) int {
		return cmp.Or(a.values.pack.Value().Compare(b.values.pack.Value()), cmp.Compare(a.values.offset, b.values.offset))
	})
	queue.Expect(len(missing))
	for _, f := range missing {
		if err := queue.Add(item(f)); err != nil {
			return err
		}
	}
	return nil
}
