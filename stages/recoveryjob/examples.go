package recoveryjob

import (
	"context"
	"slices"
	"unique"

	"github.com/chirpline/chirpline/internal/parallel"
	"github.com/chirpline/chirpline/schema"
	"github.com/chirpline/chirpline/stages/gradient"
	"github.com/chirpline/chirpline/stages/store"
)

// groupBytes of frames fit, with their measurements, in a worker's default
// cache. It decides the order of batches, so it is part of trainVersion.
const groupBytes = 2 << 30

// groupSize is how many neighbouring frames an epoch shuffles at a time.
func (j *job) groupSize() int { return groupBytes / (4 * j.settings.Size * j.settings.Size) }

// examples tells the gradient workers where the frames lie, having checked
// their packs: a model trained on damaged data would look sound.
func (j *job) examples(ctx context.Context) (gradient.Data, error) {
	data := gradient.Data{Train: j.itemIndex(j.training), Validation: j.itemIndex(j.validation)}
	packs := slices.Concat(data.Train.Packs, data.Validation.Packs)
	err := parallel.For(ctx, 0, len(packs), func(_, i int) error {
		pack, err := store.ParseHash(packs[i])
		if err != nil {
			return err
		}
		return j.Store.Check(pack)
	})
	return data, err
}

func (j *job) itemIndex(frames []frame) *schema.ItemIndex {
	index := &schema.ItemIndex{Size: j.settings.Size, Rows: j.settings.Rows, Frames: make([]schema.PackRef, 0, len(frames))}
	numbers := map[unique.Handle[store.Hash]]uint32{}
	ref := func(p place) schema.PackRef {
		if _, known := numbers[p.pack]; !known {
			numbers[p.pack] = uint32(len(index.Packs))
			index.Packs = append(index.Packs, p.pack.Value().String())
		}
		return schema.PackRef{Pack: numbers[p.pack], Offset: p.offset}
	}
	for _, f := range frames {
		index.Frames = append(index.Frames, ref(f.values))
		if !j.settings.MeasuresAgain() {
			index.Measured = append(index.Measured, ref(f.measured))
		}
	}
	return index
}
