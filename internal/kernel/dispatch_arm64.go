//go:build !purego

package kernel

func kernelSet() string { return "neon" }

func (p *Product) run() {
	whole := p.Cols / Lanes
	for row := 0; row < p.Rows; {
		height := tileHeight(p.Rows - row)
		for panel := 0; panel < whole; {
			panel += runTile(p, height, row, panel, whole-panel)
		}
		row += height
	}
	p.sumGo(whole * Lanes)
	p.finishGo()
}

// neonBlock is the number of elements that the vector kernels take at a time.
const neonBlock = 16

func dot(x, y []float32) float32 {
	done := len(x) / neonBlock * neonBlock
	var sums [neonBlock]float32
	dotNEON(&sums, x[:done], y)
	sum := dotGo(x[done:], y[done:])
	for _, s := range &sums {
		sum += s
	}
	return sum
}

func axpy(dst []float32, alpha float32, x []float32) {
	done := len(x) / neonBlock * neonBlock
	axpyNEON(dst, &alpha, x[:done])
	axpyGo(dst[done:], alpha, x[done:])
}

func spin(rounds int) int {
	spinNEON(rounds)
	return rounds * spinChains * 4 * 2
}
