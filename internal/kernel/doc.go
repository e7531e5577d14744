// Package kernel holds the inner loops: a matrix product with fused activations, and a few vector
// operations. Each is specified by portable Go and has an AVX2+FMA form, chosen at run time; the
// hottest also have a NEON form. The purego build tag leaves the assembly out.
//
// Within one kernel set an element of a product is a single chain of multiply-adds in index
// order, so its bits do not depend on how rows, columns or depth are cut into calls.
package kernel

//go:generate go run -C gen -tags purego .

import "runtime"

// Profile names the architecture and kernel set. Results are bit-identical within a profile.
func Profile() string { return runtime.GOARCH + "-" + kernelSet() }
