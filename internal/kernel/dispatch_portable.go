//go:build purego || !(amd64 || arm64)

package kernel

func kernelSet() string { return "go" }

func (p *Product) run() { p.runGo() }

func dot(x, y []float32) float32 { return dotGo(x, y) }

func axpy(dst []float32, alpha float32, x []float32) { axpyGo(dst, alpha, x) }

func spin(rounds int) int { return spinGo(rounds) }
