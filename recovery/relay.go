package recovery

import (
	"runtime"
	"sync/atomic"

	"github.com/chirpline/chirpline/internal/kernel"
)

// relay lets a second core help with a lone frame, whose speed is set by how fast one core can read
// the weights. While the main goroutine climbs a pass's layers, the helper sums the terms of the upper
// ones that do not depend on the layer below. Whoever claims a sum first computes it, so a late
// helper costs nothing, and the order of additions is unchanged.
type relay struct {
	tape    *Tape
	started counter // columns begun, over all passes
	layers  []relayLayer
}

type relayLayer struct {
	claimed, summed counter // columns
	partial         []float32
}

// counter fills a cache line, so that two are never in one.
type counter struct {
	atomic.Int64
	_ [56]byte
}

// await spins, because a wait lasts well under the time it takes to wake a thread.
func (c *counter) await(count int) {
	for spins := 1; c.Load() < int64(count); spins++ {
		if spins%(1<<14) == 0 {
			runtime.Gosched()
		}
	}
}

func (l *relayLayer) claim(done int) bool {
	return l.claimed.CompareAndSwap(int64(done), int64(done+1))
}

// infer is forward, on two cores if there is one to spare and enough work to share.
func (t *Tape) infer(spareCore bool) {
	const smallest = 96
	if spec := t.plan.spec; spareCore && spec.Layers > spec.Passes && spec.Size >= smallest && runtime.GOMAXPROCS(0) > 1 {
		t.relay = &relay{tape: t, layers: make([]relayLayer, spec.Layers)}
		for i := range t.relay.layers {
			t.relay.layers[i].partial = make([]float32, spec.Size)
		}
		go t.relay.help(spec, t.columns)
	}
	t.forward()
	t.relay = nil
}

// help reads the tape only after winning a claim, for by the time it runs the tape may be in other use.
func (r *relay) help(spec Spec, columns int) {
	for i := range spec.Passes {
		p := spec.pass(i)
		start, _ := p.span(columns)
		for done := range columns {
			r.started.await(i*columns + done + 1)
			for layer := p.first + 1; layer <= p.last; layer++ {
				if l := &r.layers[layer]; l.claim(done) {
					r.tape.sum(p, layer, start+done*p.direction, fromInput, fromBelow, &kernel.Product{C: l.partial})
					l.summed.Store(int64(done + 1))
				}
			}
		}
	}
}

// column is the main goroutine's part of one column of a pass.
func (r *relay) column(p pass, column int) {
	done := int(r.started.Add(1)-1) % r.tape.columns
	for layer := p.first; layer <= p.last; layer++ {
		if l := &r.layers[layer]; layer == p.first || l.claim(done) {
			r.tape.activate(p, layer, column, fromInput, nil)
		} else {
			l.summed.await(done + 1)
			r.tape.activate(p, layer, column, fromBelow, l.partial)
		}
	}
}
