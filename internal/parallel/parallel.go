// Package parallel spreads a loop's iterations over goroutines.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Threads resolves a thread setting: zero or less means every core.
func Threads(threads int) int {
	if threads <= 0 {
		return runtime.GOMAXPROCS(0)
	}
	return threads
}

// For calls body for each i in [0, n) on up to Threads(threads) goroutines, the caller's among
// them. Calls with the same worker never overlap, so worker can index scratch memory. For stops
// early at an error or when ctx ends. A panic in body is raised again in the caller, who can recover it.
func For(ctx context.Context, threads, n int, body func(worker, i int) error) error {
	var (
		next     atomic.Int64
		group    sync.WaitGroup
		once     sync.Once
		failure  error
		panicked any
	)
	stop := func(err error, value any) {
		next.Store(int64(n))
		once.Do(func() { failure, panicked = err, value })
	}
	work := func(worker int) {
		defer func() {
			if value := recover(); value != nil {
				stop(nil, value)
			}
		}()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			err := ctx.Err()
			if err == nil {
				err = body(worker, i)
			}
			if err != nil {
				stop(err, nil)
			}
		}
	}
	for worker := 1; worker < min(Threads(threads), n); worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
	if panicked != nil {
		panic(panicked)
	}
	return failure
}
