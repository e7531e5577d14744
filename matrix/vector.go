package matrix

import "github.com/chirpline/chirpline/internal/kernel"

// Dot returns Σ x[i]·y[i] over the length of x.
func Dot(x, y []float32) float32 { return kernel.Dot(x, y) }

// Axpy adds alpha·x to dst, over the length of x.
func Axpy(dst []float32, alpha float32, x []float32) { kernel.Axpy(dst, alpha, x) }

// Scale multiplies x by alpha.
func Scale(x []float32, alpha float32) { kernel.Scale(x, alpha) }

// Dot64 is Dot in float64.
func Dot64(x, y []float64) float64 { return kernel.Dot64(x, y) }

// Axpy64 is Axpy in float64.
func Axpy64(dst []float64, alpha float64, x []float64) { kernel.Axpy64(dst, alpha, x) }

// Profile names the architecture and kernel set, such as "amd64-avx2".
// Results are bit-identical among machines of one profile.
func Profile() string { return kernel.Profile() }

// PeakFlops measures one core's peak rate of floating-point operations a second.
func PeakFlops() float64 { return kernel.PeakFlops() }
