package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/chirpline/chirpline/internal/kernel"
)

// notEqual is VCMPPS's predicate that is also true of NaN.
const notEqual = 4

// strided addresses evenly spaced places, three from each base register.
type strided struct {
	bases  []reg.Register
	stride reg.Register
}

func newStrided(base, stride reg.Register, places int) strided {
	s := strided{bases: []reg.Register{base}, stride: stride}
	for range (places - 1) / 3 {
		next := GP64()
		LEAQ(Mem{Base: s.bases[len(s.bases)-1], Index: stride, Scale: 2}, next)
		ADDQ(stride, next)
		s.bases = append(s.bases, next)
	}
	return s
}

func (s strided) at(i int) Mem {
	if i%3 == 0 {
		return Mem{Base: s.bases[i/3]}
	}
	return Mem{Base: s.bases[i/3], Index: s.stride, Scale: uint8(i % 3)}
}

func (s strided) advance(by Op) {
	for _, base := range s.bases {
		ADDQ(by, base)
	}
}

// accumulate emits a tile's loop over the segments of A and their depth.
func (t tile) accumulate() {
	bStep, bPanel, bBase := bytesOf(t.field("B.Step")), bytesOf(t.field("B.Panel")), GP64()
	MOVQ(t.panel, bBase)
	IMULQ(bPanel, bBase)
	ADDQ(t.field("B.Data"), bBase)
	b := newStrided(bBase, bPanel, t.width)

	segment, left, length := GP64(), AllocLocal(8), GP64()
	MOVQ(t.field("A"), segment)
	MOVQ(t.field("A").Offset(8), length)
	MOVQ(length, left)
	JMP(LabelRef("more_segments"))
	Label("segment")
	field := func(name string) Mem { return Mem{Base: segment, Disp: offset[kernel.Segment](name)} }
	aRow, aBase, depth := bytesOf(field("Row")), GP64(), GP64()
	MOVQ(t.row, aBase)
	IMULQ(aRow, aBase)
	ADDQ(field("Data"), aBase)
	MOVQ(field("Depth"), depth)
	a := newStrided(aBase, aRow, t.height)
	if t.sparse {
		while("block", depth, 64, func() { t.sparseBlock(aBase, b, bStep) })
	}
	aStep := bytesOf(field("Step"))
	step := func() {
		t.multiplyAdd(a.at, b)
		a.advance(aStep)
		b.advance(bStep)
	}
	while("four", depth, 4, func() { step(); step(); step(); step() })
	while("one", depth, 1, step)
	ADDQ(U8(segmentBytes), segment)
	Label("more_segments")
	DECQ(left)
	JGE(LabelRef("segment"))
}

// multiplyAdd emits one step of depth, holding the narrower operand in registers.
func (t tile) multiplyAdd(a func(int) Mem, b strided) {
	if t.width <= t.height {
		for j := range t.width {
			t.load(b.at(j), scratch[j])
		}
		for i := range t.height {
			VBROADCASTSS(a(i), scratch[t.width])
			for j := range t.width {
				VFMADD231PS(scratch[j], scratch[t.width], t.sum(i, j))
			}
		}
		return
	}
	for i := range t.height {
		VBROADCASTSS(a(i), scratch[i])
	}
	for j := range t.width {
		if t.height == 1 {
			VFMADD231PS(b.at(j), scratch[0], t.sum(0, j))
			continue
		}
		t.load(b.at(j), scratch[t.height])
		for i := range t.height {
			VFMADD231PS(scratch[t.height], scratch[i], t.sum(i, j))
		}
	}
}

// sparseBlock emits 64 steps of depth, of which only those with a nonzero in A are taken.
func (t tile) sparseBlock(a reg.Register, b strided, bStep reg.Register) {
	nonzeros, bits, zero := GP64(), GP64(), scratch[1]
	VXORPS(zero, zero, zero)
	XORQ(nonzeros, nonzeros)
	for i := range 8 {
		VCMPPS(U8(notEqual), Mem{Base: a, Disp: i * vectorBytes}, zero, scratch[0])
		VMOVMSKPS(scratch[0], bits.As32())
		SHLQ(U8(8*i), bits)
		ORQ(bits, nonzeros)
	}
	JZ(LabelRef("block_end"))
	Label("nonzero")
	k, base := GP64(), GP64()
	TZCNTQ(nonzeros, k)
	VBROADCASTSS(Mem{Base: a, Index: k, Scale: 4}, scratch[0])
	IMULQ(bStep, k)
	for j := range t.width {
		if j%3 == 0 {
			LEAQ(Mem{Base: b.bases[j/3], Index: k, Scale: 1}, base)
		}
		at := b.at(j)
		at.Base = base
		VFMADD231PS(at, scratch[0], t.sum(0, j))
	}
	BLSRQ(nonzeros, nonzeros)
	JNZ(LabelRef("nonzero"))
	Label("block_end")
	ADDQ(U32(8*vectorBytes), a)
	IMUL3Q(U8(64), bStep, bits)
	b.advance(bits)
}
