package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
)

// assignment is a worker's part in one run.
type assignment struct {
	ctx      context.Context
	stop     context.CancelFunc
	worker   *worker
	id, name string
	refusal  string

	// Guarded by the worker's lock.
	silent      int
	queue       string
	pulling     map[string]bool // stages
	queueCtx    context.Context
	stopPulling context.CancelFunc

	serviceTurn sync.Mutex
	services    map[string]Service // by stage
}

func newAssignment(w *worker, run RunStatus) *assignment {
	a := &assignment{
		worker: w, id: run.ID, name: run.Name,
		refusal: run.Build.refusal(w.self.Build), services: map[string]Service{},
	}
	a.ctx, a.stop = context.WithCancel(w.ctx)
	context.AfterFunc(a.ctx, a.closeServices)
	if a.refusal != "" {
		w.log.Warn("turned away by a run", "run", a.name, "reason", a.refusal)
	} else {
		w.log.Info("joined a run", "run", a.name)
	}
	a.follow(run)
	return a
}

// follow starts pulling from the queues that a heartbeat lists.
func (a *assignment) follow(run RunStatus) {
	a.silent = 0
	if a.refusal != "" || !validName(run.Queue) {
		return
	}
	if run.Queue != a.queue {
		if a.stopPulling != nil {
			a.stopPulling()
		}
		a.queue, a.pulling = run.Queue, map[string]bool{}
		a.queueCtx, a.stopPulling = context.WithCancel(a.ctx)
	}
	for _, stage := range run.Stages {
		if stage.HasQueue && !a.pulling[stage.Name] && validName(stage.Name) && a.worker.self.wants(stage.Name) {
			a.pulling[stage.Name] = true
			go a.pull(a.queueCtx, a.queue, stage.Name)
		}
	}
}

func (a *assignment) env(threads int) Env {
	if owner := a.worker.owner; owner != nil {
		return LocalEnv(owner.options.Blobs, threads)
	}
	return Env{Threads: threads, open: a.openBlob}
}

func (a *assignment) serve(r *request) {
	stage, isService := strings.CutPrefix(r.method, servicePrefix)
	switch {
	case a.refusal != "":
		r.answer(nil, lost(errors.New(a.refusal)))
	case isService:
		a.serviceTurn.Lock() // held until the reply has left the service's buffer
		defer a.serviceTurn.Unlock()
		r.answer(a.worker.attempt(r.ctx, func() ([]byte, error) { return a.callService(r.ctx, stage, r.data) }))
		Recycle(r.data)
	case r.method == methodTask:
		r.answer(a.worker.attempt(r.ctx, func() ([]byte, error) { return a.runTask(r.ctx, r.data) }))
	default:
		r.answer(nil, Permanent(fmt.Errorf("unknown method %q", r.method)))
	}
}

func (a *assignment) runTask(ctx context.Context, data []byte) ([]byte, error) {
	task, err := parseTask(data)
	if err != nil {
		return nil, Permanent(err)
	}
	handler := a.worker.work.Handlers[task.Kind]
	if handler == nil {
		return nil, fmt.Errorf("this worker has no handler for %q: is it another version?", task.Kind)
	}
	return handler(ctx, a.env(a.worker.threadsFor(task.Wide)), task)
}

func (w *worker) threadsFor(wide bool) int {
	if wide {
		return w.self.Threads
	}
	return 1
}

func (a *assignment) callService(ctx context.Context, stage string, request []byte) ([]byte, error) {
	if err := errors.Join(ctx.Err(), a.ctx.Err()); err != nil {
		return nil, lost(err) // given up on while it waited for its turn
	}
	if a.services[stage] == nil {
		start := a.worker.work.Services[stage]
		if start == nil {
			return nil, fmt.Errorf("this worker has no service for stage %q", stage)
		}
		a.services[stage] = start(a.env(a.worker.self.Threads))
	}
	return a.services[stage].Serve(ctx, request)
}

func (a *assignment) closeServices() {
	a.serviceTurn.Lock()
	defer a.serviceTurn.Unlock()
	for _, service := range a.services {
		service.Close()
	}
}
