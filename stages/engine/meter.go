package engine

import (
	"context"

	"github.com/chirpline/chirpline/stages/progress"
)

// meter shows the progress of queues, from the moment that one has work: a
// stage that finds everything cached says nothing.
type meter struct {
	reporter          *progress.Reporter
	stage, unit, note string
	bar               *progress.Stage
	total             int // of the queues that have ended
}

type meterKey struct{}

// Watch makes the queues that run one after another under the returned context
// share one line of progress, with a note beside it. end is given their outcome.
func (e *Engine) Watch(ctx context.Context, unit, note string) (_ context.Context, end func(error)) {
	m := e.newMeter(ctx, unit)
	m.note = note
	return context.WithValue(ctx, meterKey{}, m), m.end
}

func (e *Engine) newMeter(ctx context.Context, unit string) *meter {
	stage, _ := ctx.Value(stageKey{}).(string)
	return &meter{reporter: e.Progress, stage: stage, unit: unit}
}

func (m *meter) start() *progress.Stage {
	if m.bar == nil {
		m.bar = m.reporter.Start(m.stage, m.unit, 0)
		m.bar.Note(m.note)
	}
	return m.bar
}

func (m *meter) end(err error) {
	if err == nil {
		m.bar.Done()
	}
	m.bar.Abort()
}
