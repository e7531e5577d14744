package gradient

import (
	"context"
	"io"
	"sync"

	"github.com/chirpline/chirpline/schema"
	"github.com/chirpline/chirpline/stages/cluster"
	"github.com/chirpline/chirpline/train"
)

// maxOpenPacks bounds the open files of one Examples. Further packs are opened
// for each read.
const maxOpenPacks = 512

// Examples is a train.Examples that reads from the packs of an index.
type Examples struct {
	env   cluster.Env
	index *schema.ItemIndex

	mu    sync.Mutex
	packs map[string]cluster.Blob
}

// NewExamples returns the examples of an index. Close it after use.
func NewExamples(env cluster.Env, index *schema.ItemIndex) *Examples {
	return &Examples{env: env, index: index, packs: map[string]cluster.Blob{}}
}

// Len is the number of examples.
func (e *Examples) Len() int { return e.index.Len() }

// Example reads example i.
func (e *Examples) Example(ctx context.Context, i int) (example train.Example, err error) {
	var surplus []cluster.Blob
	example.Frame, example.Measured, err = e.index.Example(i, func(hash string) (io.ReaderAt, error) {
		pack, kept, err := e.open(ctx, hash)
		if err == nil && !kept {
			surplus = append(surplus, pack)
		}
		return pack, err
	})
	for _, pack := range surplus {
		_ = pack.Close()
	}
	return example, err
}

func (e *Examples) open(ctx context.Context, hash string) (pack cluster.Blob, kept bool, err error) {
	e.mu.Lock()
	pack, kept = e.packs[hash]
	e.mu.Unlock()
	if kept {
		return pack, true, nil
	}
	if pack, err = e.env.Open(ctx, hash); err != nil { // may download, so not under the lock
		return nil, false, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if kept = e.packs[hash] == nil && len(e.packs) < maxOpenPacks; kept {
		e.packs[hash] = pack
	}
	return pack, kept, nil
}

// Close closes the open packs, once no read is in progress. Later reads open them again.
func (e *Examples) Close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, pack := range e.packs {
		_ = pack.Close()
	}
	clear(e.packs)
}
