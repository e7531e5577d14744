//go:build purego || !amd64

package kernel

func dot64(x, y []float64) float64 { return dotGo(x, y) }

func axpy64(dst []float64, alpha float64, x []float64) { axpyGo(dst, alpha, x) }

func scale(x []float32, alpha float32) { scaleGo(x, alpha) }

func levels(dst []float32, bytes []uint8) { levelsGo(dst, bytes) }

func descend(d *Descent, w, m, v, g []float32) { descendGo(d, w, m, v, g) }

func transposeBlocks([]float32, int, []float32, int, int, int, float32, float32) (doneRows, doneCols int) {
	return 0, 0
}
