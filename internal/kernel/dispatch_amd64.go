//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI1

func kernelSet() string {
	if hasAVX2 {
		return "avx2"
	}
	return "go"
}

func (p *Product) run() {
	if !hasAVX2 {
		p.runGo()
		return
	}
	whole := p.Cols / Lanes
	for row := 0; row < p.Rows; {
		height, end := 1, p.Rows
		if !p.SkipZeros {
			height = tileHeight(p.Rows - row)
			for end = row + height; end < p.Rows && tileHeight(p.Rows-end) == height; {
				end += height
			}
		}
		for panel := 0; panel < whole; {
			panel += runTiles(p, height, row, end, panel, whole-panel)
		}
		if p.Cols%Lanes != 0 {
			runEdge(p, height, row, end, whole)
		}
		row = end
	}
}

func dot(x, y []float32) float32 {
	if hasAVX2 {
		return dotAVX2(x, y)
	}
	return dotGo(x, y)
}

func dot64(x, y []float64) float64 {
	if hasAVX2 {
		return dot64AVX2(x, y)
	}
	return dotGo(x, y)
}

func axpy(dst []float32, alpha float32, x []float32) {
	if hasAVX2 {
		axpyAVX2(dst, alpha, x)
		return
	}
	axpyGo(dst, alpha, x)
}

func axpy64(dst []float64, alpha float64, x []float64) {
	if hasAVX2 {
		axpy64AVX2(dst, alpha, x)
		return
	}
	axpyGo(dst, alpha, x)
}

func scale(x []float32, alpha float32) {
	if hasAVX2 {
		scaleAVX2(x, alpha)
		return
	}
	scaleGo(x, alpha)
}

func levels(dst []float32, bytes []uint8) {
	done := 0
	if hasAVX2 {
		done = len(dst) / Lanes * Lanes
		levelsAVX2(dst[:done], bytes, 255)
	}
	levelsGo(dst[done:], bytes[done:])
}

func descend(d *Descent, w, m, v, g []float32) {
	done := 0
	if hasAVX2 {
		done = len(w) / Lanes * Lanes
		descendAVX2(d, w[:done], m, v, g)
	}
	descendGo(d, w[done:], m[done:], v[done:], g[done:])
}

func transposeBlocks(dst []float32, dstRow int, src []float32, srcRow, rows, cols int, gain, offset float32) (doneRows, doneCols int) {
	if !hasAVX2 || min(rows, cols) < Lanes {
		return 0, 0
	}
	doneRows, doneCols = rows/Lanes*Lanes, cols/Lanes*Lanes
	// Rows that lie a multiple of this apart share few of the cache's sets, and are best filled in order.
	const crowded = 64
	if dstRow%crowded == 0 {
		for j := 0; j < doneCols; j += Lanes {
			transposeAVX2(&dst[j*dstRow], dstRow, Lanes, &src[j], srcRow, Lanes*srcRow, rows/Lanes, gain, offset)
		}
		return doneRows, doneCols
	}
	for i := 0; i < doneRows; i += Lanes {
		transposeAVX2(&dst[i], dstRow, Lanes*dstRow, &src[i*srcRow], srcRow, Lanes, cols/Lanes, gain, offset)
	}
	return doneRows, doneCols
}

func spin(rounds int) int {
	if hasAVX2 {
		spinAVX2(rounds)
		return rounds * spinChains * Lanes * 2
	}
	return spinGo(rounds)
}
