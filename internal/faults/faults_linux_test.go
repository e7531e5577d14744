package faults

import (
	"math"
	"math/rand/v2"
	"syscall"
	"time"
)

// episode is one run, from an empty output folder to its end, and its faults.
type episode struct {
	*site
	rng   *rand.Rand
	tally *tally
}

// fault disturbs an episode, and sees to it that the damage is undone in time.
type fault struct {
	name   string
	inject func(*episode)
}

// localFaults need no server or worker process.
var localFaults = []fault{
	{"kill the coordinator", func(e *episode) {
		e.coordinator.kill()
		e.run()
	}},
	{"interrupt the coordinator", func(e *episode) {
		e.coordinator.signal(syscall.SIGINT)
		since := time.Now()
		e.coordinator.wait(e.t, 130, 0, -1) // -1 if it had no handler yet
		e.tally.interrupted(time.Since(since))
		e.run()
	}},
	{"fill the coordinator's disk", func(e *episode) {
		e.coordinator.limitFiles(e.rng.Uint64N(20_000))
		e.coordinator.wait(e.t, 1, 0)
		e.run()
	}},
}

var remoteFaults = []fault{
	{"freeze the coordinator", func(e *episode) {
		e.coordinator.signal(syscall.SIGSTOP)
		time.Sleep(e.upTo(5 * time.Second))
		e.coordinator.signal(syscall.SIGCONT)
	}},
	{"kill a worker", func(e *episode) { e.restart(pick(e.rng, e.workers)) }},
	{"freeze a worker", func(e *episode) {
		p := pick(e.rng, e.workers).process
		p.signal(syscall.SIGSTOP)
		time.AfterFunc(e.upTo(8*time.Second), func() { p.signal(syscall.SIGCONT) })
	}},
	{"fill a worker's disk", func(e *episode) {
		p := pick(e.rng, e.workers).process
		p.limitFiles(e.rng.Uint64N(2000))
		time.AfterFunc(time.Second+e.upTo(3*time.Second), func() { p.limitFiles(math.MaxUint64) })
	}},
	{"cut a connection", func(e *episode) {
		for _, link := range e.client().links {
			link.Cut()
		}
	}},
	{"stall a connection", func(e *episode) {
		links, outage := e.client().links, e.upTo(5*time.Second)
		for _, link := range links {
			link.Freeze(true)
		}
		time.Sleep(outage)
		for _, link := range links {
			link.Freeze(false)
		}
	}},
	{"kill a NATS node", func(e *episode) { e.restart(&pick(e.rng, e.nodes).member) }},
	{"fill a NATS node's disk", func(e *episode) {
		n := pick(e.rng, e.nodes)
		n.limitFiles(e.rng.Uint64N(2000))
		time.Sleep(e.upTo(time.Second))
		e.restart(&n.member) // JetStream stays off after a failed write
	}},
	{"wipe the broker", func(e *episode) { e.wipe(e.nodes) }},
}

func (e *episode) restart(m *member) {
	m.kill()
	time.Sleep(e.upTo(time.Second))
	e.start(m)
}

func (e *episode) client() *member {
	return pick(e.rng, append([]*member{e.coordinator}, e.workers...))
}

func (e *episode) upTo(limit time.Duration) time.Duration {
	return time.Duration(e.rng.Float64() * float64(limit))
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }
