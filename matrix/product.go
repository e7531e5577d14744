package matrix

import (
	"sync"

	"github.com/chirpline/chirpline/internal/kernel"
)

// A product is cut into blocks so that a block of the right operand stays in the second-level
// cache, and a strip of the left operand in the first.
const (
	blockDepth = 256
	blockCols  = 192
	blockRows  = 40 * kernel.TileRows
)

// Packed is a right operand laid out for the kernels, for use in many products.
// Goroutines may share it.
type Packed struct {
	Rows, Cols int
	operand    kernel.Right
}

// Pack copies b for MulPacked.
func Pack(b *Dense) *Packed { return new(Packed).pack(b) }

// PackT copies bᵀ for MulPacked.
func PackT(b *Dense) *Packed { return new(Packed).packT(b) }

func (p *Packed) pack(b *Dense) *Packed {
	p.resize(b.Rows, b.Cols)
	p.operand.Fill(b.Data, b.Stride, b.Rows, b.Cols)
	return p
}

func (p *Packed) packT(b *Dense) *Packed {
	p.resize(b.Cols, b.Rows)
	p.operand.FillTransposed(b.Data, b.Stride, b.Cols, b.Rows)
	return p
}

func (p *Packed) resize(rows, cols int) {
	storage, size := p.operand.Data, kernel.PackedSize(rows, cols)
	if cap(storage) < size {
		storage = make([]float32, size)
	}
	p.Rows, p.Cols, p.operand = rows, cols, kernel.Packed(storage[:size], rows)
}

var packings = sync.Pool{New: func() any { return new(Packed) }}

// Product returns a·b.
func Product(a, b *Dense) *Dense {
	dst := New(a.Rows, b.Cols)
	Mul(dst, a, b)
	return dst
}

// Mul sets dst, which must overlap neither operand, to a·b.
func Mul(dst, a, b *Dense) { multiplyDense(dst, a.Rows, rowsOf(a), b) }

// MulAdd adds a·b to dst. It suits a b that fits the cache.
func MulAdd(dst, a, b *Dense) { multiplyAdd(dst, true, a.Rows, rowsOf(a), inPlace(b)) }

// TMul sets dst to aᵀ·b.
func TMul(dst, a, b *Dense) {
	multiplyDense(dst, a.Cols, kernel.Segment{Data: a.Data, Row: 1, Step: a.Stride, Depth: a.Rows}, b)
}

// MulT sets dst to a·bᵀ.
func MulT(dst, a, b *Dense) {
	packed, _ := packings.Get().(*Packed)
	MulPacked(dst, a, packed.packT(b))
	packings.Put(packed)
}

// MulPacked sets dst to a·b.
func MulPacked(dst, a *Dense, b *Packed) { multiply(dst, a.Rows, rowsOf(a), b) }

func inPlace(b *Dense) *Packed {
	return &Packed{Rows: b.Rows, Cols: b.Cols, operand: kernel.RowMajor(b.Data, b.Stride)}
}

func rowsOf(a *Dense) kernel.Segment {
	return kernel.Segment{Data: a.Data, Row: a.Stride, Step: 1, Depth: a.Cols}
}

// multiplyDense packs b only if enough rows reuse it to repay the copy.
func multiplyDense(dst *Dense, rows int, a kernel.Segment, b *Dense) {
	const packFromRows = 96
	if rows < packFromRows {
		multiply(dst, rows, a, inPlace(b))
		return
	}
	packed, _ := packings.Get().(*Packed)
	multiply(dst, rows, a, packed.pack(b))
	packings.Put(packed)
}

func multiply(dst *Dense, rows int, a kernel.Segment, b *Packed) {
	multiplyAdd(dst, false, rows, a, b)
}

// multiplyAdd adds a·b to dst if it is to be kept, and otherwise to zero.
func multiplyAdd(dst *Dense, keep bool, rows int, a kernel.Segment, b *Packed) {
	dst.mustBe(rows, b.Cols)
	if a.Depth != b.Rows {
		panic("matrix: the inner dimensions of a product differ")
	}
	for i := 0; i < rows && a.Depth == 0 && !keep; i++ {
		clear(dst.Row(i))
	}
	for row := 0; row < rows; row += blockRows {
		for col := 0; col < b.Cols; col += blockCols {
			p := kernel.Product{
				Rows: min(blockRows, rows-row), Cols: min(blockCols, b.Cols-col),
				C: dst.Data[row*dst.Stride+col:], CRow: dst.Stride, InitRow: dst.Stride,
			}
			for k := 0; k < a.Depth; k += blockDepth {
				block := p
				block.A = []kernel.Segment{{Data: a.Data[row*a.Row+k*a.Step:], Row: a.Row, Step: a.Step, Depth: min(blockDepth, a.Depth-k)}}
				block.B = b.operand.From(k, col)
				if keep || k > 0 {
					block.Init = p.C
				}
				block.Run()
			}
		}
	}
}
