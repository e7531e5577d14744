package engine

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/chirpline/chirpline/schema"
	"github.com/chirpline/chirpline/stages/store"
)

// Transform is work done on many items one by one. Its Kind's handler comes
// from BatchHandler, and its results are cached per item.
type Transform = Task

// Result is what a Transform made of one item.
type Result struct {
	Skipped  string // the reason, if the item gave nothing
	Note     string
	Matrices []Matrix
}

// Index holds a Transform's cached results by item key. Its records are kept
// as they lie on disk, so that an item costs under a hundred bytes of memory.
type Index struct {
	engine    *Engine
	transform Transform
	group     string
	records   []store.Record
	entries   []entry // sorted by key
}

// entry points at an item in a record's data.
type entry struct{ record, offset uint32 }

// keyBytes of an item's hash are kept: collisions are still out of reach.
const keyBytes = 16

// Index loads the results that are cached for t.
func (e *Engine) Index(t Transform) (*Index, error) {
	key, err := t.Key()
	if err != nil {
		return nil, err
	}
	x := &Index{engine: e, transform: t, group: "items-" + key.String()[:2*keyBytes]}
	return x, x.load()
}

func (x *Index) load() error {
	x.records, x.entries = nil, nil
	err := x.engine.Store.EachRecord(x.group, func(r store.Record) error {
		for d := (decoder{data: r.Data}); d.at < len(r.Data); {
			x.entries = append(x.entries, entry{uint32(len(x.records)), uint32(d.at)})
			if d.item(r.Object); d.short {
				return fmt.Errorf("%w: the index of pack %s", store.ErrDamaged, r.Object)
			}
		}
		x.records = append(x.records, r)
		return nil
	})
	slices.SortFunc(x.entries, func(a, b entry) int { return bytes.Compare(x.key(a), x.key(b)) })
	return err
}

func (x *Index) key(e entry) []byte { return x.records[e.record].Data[e.offset:][:keyBytes] }

func (x *Index) find(key store.Hash) (int, bool) {
	return slices.BinarySearchFunc(x.entries, key, func(e entry, key store.Hash) int {
		return bytes.Compare(x.key(e), key[:keyBytes])
	})
}

// Get returns an item's result, whose pack then counts as used by the run. The
// item must have been cached, or queued and waited for.
func (x *Index) Get(key store.Hash) (Result, error) {
	at, ok := x.find(key)
	if !ok {
		return Result{}, fmt.Errorf("%w: the %s result of item %s is missing", store.ErrDamaged, x.transform.Kind, key)
	}
	record := x.records[x.entries[at].record]
	x.engine.Keep(record.Object)
	d := decoder{data: record.Data, at: int(x.entries[at].offset)}
	return d.item(record.Object), nil
}

// indexPack makes the record data for a pack that holds the items of keys.
func indexPack(pack []byte, keys []store.Hash) ([]byte, error) {
	rows, offsets, err := schema.ReadPack(pack)
	if err != nil {
		return nil, err
	}
	var data []byte
	for item, key := range keys {
		count := 0
		for count < len(rows) && int(rows[count].Item) == item {
			count++
		}
		if count == 0 {
			return nil, fmt.Errorf("a worker's pack lacks item %d of %d", item+1, len(keys))
		}
		data = appendItem(append(data, key[:keyBytes]...), rows[:count], offsets)
		rows, offsets = rows[count:], offsets[count:]
	}
	return data, nil
}

// appendItem writes what follows an item's key: reason, note, the number of
// matrices, and each one's digest, offset, rows and columns.
func appendItem(data []byte, rows []schema.PackRow, offsets []uint32) []byte {
	for _, text := range []string{rows[0].Reason, rows[0].Note} {
		data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
	}
	if len(rows[0].Values) == 0 {
		rows = nil
	}
	data = binary.AppendUvarint(data, uint64(len(rows)))
	for i, row := range rows {
		var digest store.Hash
		copy(digest[:], row.Digest)
		data = append(data, digest[:]...)
		for _, n := range []uint64{uint64(offsets[i]), uint64(row.Rows), uint64(row.Cols)} {
			data = binary.AppendUvarint(data, n)
		}
	}
	return data
}

// decoder reads items from a record's data. Past its end it sets short.
type decoder struct {
	data  []byte
	at    int
	short bool
}

func (d *decoder) item(pack store.Hash) Result {
	d.take(keyBytes)
	r := Result{Skipped: string(d.take(d.number())), Note: string(d.take(d.number()))}
	for n := d.number(); n > 0 && !d.short; n-- {
		m := Matrix{Pack: pack}
		copy(m.Digest[:], d.take(len(m.Digest)))
		m.Offset, m.Rows, m.Cols = uint32(d.number()), d.number(), d.number()
		r.Matrices = append(r.Matrices, m)
	}
	return r
}

func (d *decoder) take(n int) []byte {
	if n < 0 || n > len(d.data)-d.at {
		d.short = true
		return nil
	}
	d.at += n
	return d.data[d.at-n : d.at]
}

func (d *decoder) number() int {
	value, n := binary.Uvarint(d.data[d.at:])
	if n <= 0 {
		d.short = true
		return 0
	}
	d.at += n
	return int(value)
}
