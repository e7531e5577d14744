package schema

import (
	"fmt"
	"io"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chirpline/chirpline/matrix"
)

// Pack holds what one task made of a batch of items: a row for each matrix,
// or one row with no values for an item that gave none.
var Pack = Table[PackRow]{Name: "pack", Version: 1}

// PackRow is one matrix of a pack.
type PackRow struct {
	Item   int32     `arrow:"item"`   // position in the task's batch
	Reason string    `arrow:"reason"` // why the item was skipped, if it was
	Note   string    `arrow:"note"`   // the stage's own remark on the item
	Digest []byte    `arrow:"digest"` // SHA-256 of the values
	Rows   int32     `arrow:"rows"`
	Cols   int32     `arrow:"cols"`
	Values []float32 `arrow:"values"` // row-major
}

// FloatBytes views values as the little-endian bytes that a pack stores.
func FloatBytes(values []float32) []byte { return arrow.GetBytes(values) }

// ReadPack returns a pack's rows and the byte offset of each row's values in
// data, from which ReadPacked can later fetch them alone.
func ReadPack(data []byte) (rows []PackRow, offsets []uint32, err error) {
	if rows, _, err = Pack.Unmarshal(data); err != nil {
		return nil, nil, err
	}
	offsets = make([]uint32, len(rows))
	for i, row := range rows {
		if row.Rows < 0 || row.Cols < 0 || int(row.Rows)*int(row.Cols) != len(row.Values) {
			return nil, nil, fmt.Errorf("%w: %d values in a %d×%d matrix", ErrDamaged, len(row.Values), row.Rows, row.Cols)
		}
		if len(row.Values) == 0 {
			continue
		}
		// Unmarshal leaves the values in place, so their address is their offset.
		offset := uintptr(unsafe.Pointer(&row.Values[0])) - uintptr(unsafe.Pointer(&data[0]))
		if offset >= uintptr(len(data)) || offset != uintptr(uint32(offset)) {
			return nil, nil, fmt.Errorf("%w: a pack must be an aligned, uncompressed Arrow file under 4 GB", ErrDamaged)
		}
		offsets[i] = uint32(offset)
	}
	return rows, offsets, nil
}

// maxPackedValues is what fits in the largest pack.
const maxPackedValues = 1 << 30

// ReadPacked reads the matrix whose values start at offset in a pack.
func ReadPacked(pack io.ReaderAt, offset uint32, rows, cols int) (*matrix.Dense, error) {
	if rows < 1 || cols < 1 || rows > maxPackedValues/cols {
		return nil, fmt.Errorf("%w: a packed matrix of %d×%d", ErrDamaged, rows, cols)
	}
	m := matrix.New(rows, cols)
	if _, err := pack.ReadAt(FloatBytes(m.Data), int64(offset)); err != nil {
		return nil, fmt.Errorf("reading a pack: %w", err)
	}
	return m, nil
}

// PackRef locates a matrix: a position in ItemIndex.Packs and a byte offset in that pack.
type PackRef struct {
	Pack   uint32 `json:"p"`
	Offset uint32 `json:"o"`
}

// ItemIndex tells gradient workers where each example lies, in the order of
// the examples' content hashes.
type ItemIndex struct {
	Size     int       `json:"size"`  // rows and columns of a frame
	Rows     int       `json:"rows"`  // measurements a column
	Packs    []string  `json:"packs"` // SHA-256 in hexadecimal
	Frames   []PackRef `json:"frames"`
	Measured []PackRef `json:"measured,omitempty"` // empty if workers measure for themselves
}

// Len is the number of examples.
func (x *ItemIndex) Len() int { return len(x.Frames) }

// Example reads example i from the packs that open returns by hash. measured
// is nil if the index holds no measurements.
func (x *ItemIndex) Example(i int, open func(pack string) (io.ReaderAt, error)) (frame, measured *matrix.Dense, err error) {
	read := func(refs []PackRef, rows int) (*matrix.Dense, error) {
		if i < 0 || i >= len(refs) || int(refs[i].Pack) >= len(x.Packs) {
			return nil, fmt.Errorf("example %d is not in the item index", i)
		}
		pack, err := open(x.Packs[refs[i].Pack])
		if err != nil {
			return nil, err
		}
		return ReadPacked(pack, refs[i].Offset, rows, x.Size)
	}
	if frame, err = read(x.Frames, x.Size); err != nil || len(x.Measured) == 0 {
		return frame, nil, err
	}
	measured, err = read(x.Measured, x.Rows)
	return frame, measured, err
}
