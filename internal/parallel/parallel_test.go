package parallel

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
)

func TestEachIndexIsVisitedOnceAndWorkersNeverOverlap(t *testing.T) {
	for _, threads := range []int{1, 3, 50} {
		visits, busy := make([]int, 40), make([]atomic.Bool, threads)
		err := For(t.Context(), threads, len(visits), func(worker, i int) error {
			if busy[worker].Swap(true) {
				return errors.New("one worker ran twice at once")
			}
			visits[i]++
			busy[worker].Store(false)
			return nil
		})
		if err != nil || slices.Min(visits) != 1 || slices.Max(visits) != 1 {
			t.Fatalf("%d threads: %v, %v", threads, visits, err)
		}
	}
}

func TestErrorsAndCancellationEndTheLoop(t *testing.T) {
	failure := errors.New("failure")
	if err := For(t.Context(), 2, 1<<40, func(int, int) error { return failure }); !errors.Is(err, failure) {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := For(ctx, 2, 1<<40, func(int, int) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func TestAPanicOnAnotherGoroutineReachesTheCaller(t *testing.T) {
	defer func() {
		if value := recover(); value != "broken" {
			t.Fatalf("recovered %v", value)
		}
	}()
	_ = For(t.Context(), 2, 1<<40, func(worker, _ int) error {
		if worker == 1 {
			panic("broken")
		}
		return nil
	})
}
