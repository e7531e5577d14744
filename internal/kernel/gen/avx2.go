package main

import (
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var ymm = []reg.VecPhysical{
	reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7,
	reg.Y8, reg.Y9, reg.Y10, reg.Y11, reg.Y12, reg.Y13, reg.Y14, reg.Y15,
}

// function starts an assembly function and declares it in Go. avo needs only a pointer's size,
// so the package's own types are hidden from it.
func function(out *goFile, name, signature string) {
	out.declare(name, signature)
	TEXT(name, NOSPLIT, "func"+strings.NewReplacer("*Product", "*byte", "*Descent", "*byte").Replace(signature))
}

func loadParam(name string) reg.Register { return Load(Param(name), GP64()) }

func loadBase(name string) reg.Register { return Load(Param(name).Base(), GP64()) }

func broadcastParam(name string, to reg.VecPhysical) {
	VBROADCASTSS(Load(Param(name), to.AsX()), to)
}

// flushDenormals turns on flush-to-zero and denormals-are-zero, without which some processors
// run a hundred times slower on tiny values. The function it returns emits the way back.
func flushDenormals() (restore func()) {
	const flushBits = 0x8040
	saved, changed, bits := AllocLocal(4), AllocLocal(4), GP32()
	VSTMXCSR(saved)
	MOVL(saved, bits)
	ORL(U32(flushBits), bits)
	MOVL(bits, changed)
	VLDMXCSR(changed)
	return func() { VLDMXCSR(saved) }
}

// while emits body for as long as count is at least step, taking step from it each time.
func while(name string, count reg.Register, step int, body func()) {
	SUBQ(U32(step), count)
	JL(LabelRef(name + "_done"))
	Label(name)
	body()
	SUBQ(U32(step), count)
	JGE(LabelRef(name))
	Label(name + "_done")
	ADDQ(U32(step), count)
}

func leave() {
	VZEROUPPER()
	RET()
}
