package lasso

import "math"

// span is the number of columns in a window.
const span = 3

// predictionWeight is λ₂, the weight of ½‖hₜ − hₜ₋₁‖² in the objective.
const predictionWeight = 0.5

// pattern has bit s set if a wavelet is in the support in column s of the window.
type pattern uint8

func (p pattern) has(s int) bool { return p>>s&1 == 1 }

// triple holds a value for each column of the window.
type triple [span]float64

func (a *triple) dot(b *triple) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

// coupling is the prediction rows' share of the Gram matrix. The wavelets being
// orthonormal, it ties each coefficient only to the same wavelet in neighbouring
// columns, by one small matrix T. All that depends on the support is tabulated
// by pattern.
type coupling struct {
	gram [span]triple
	// inverse is the inverse of T on the support, and zero off it.
	inverse [1 << span][span]triple
	// rates turns a force on one wavelet into the change of its coefficients on
	// the support, and of its gradients off the support.
	rates [1 << span][span]triple
	// pivots[p][s], for s outside p, is the z with inverse[p+s] = inverse[p] + z·zᵀ.
	pivots [1 << span][span]triple
}

// newCoupling describes a window of width columns whose first is predicted with
// the given positive weight. Columns past the width are tied to nothing, so they
// stay zero.
func newCoupling(width int, firstWeight float64) *coupling {
	c := &coupling{gram: [span]triple{{firstWeight}, {1: predictionWeight}, {2: predictionWeight}}}
	for s := 1; s < width; s++ {
		c.gram[s-1][s-1] += predictionWeight
		c.gram[s-1][s], c.gram[s][s-1] = -predictionWeight, -predictionWeight
	}
	for p := range pattern(1 << span) {
		c.tabulate(p) // every subset of p comes before it
	}
	return c
}

// tabulate fills in p's rates and pivots, and the inverses of the patterns one larger.
func (c *coupling) tabulate(p pattern) {
	for s := range span {
		if p.has(s) {
			c.rates[p][s] = c.inverse[p][s]
			continue
		}
		var z triple // the unit step in s that leaves the support's gradients unchanged
		for t := range span {
			z[t] = -c.inverse[p][t].dot(&c.gram[s])
		}
		z[s] = 1
		scale := 1 / math.Sqrt(z.dot(&c.gram[s]))
		for t := range span {
			c.rates[p][s][t], c.pivots[p][s][t] = -z[t], scale*z[t]
		}
		pivot := c.pivots[p][s]
		for t := range span {
			for u := range span {
				c.inverse[p|1<<s][t][u] = c.inverse[p][t][u] + pivot[t]*pivot[u]
			}
		}
	}
}
