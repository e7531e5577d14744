package cluster

import (
	"context"
	"errors"
	"sync"

	"github.com/nats-io/nats.go"
)

// link is one peer's end of request/reply. Unlike plain NATS requests, its
// messages may have any size and its calls any length: the callee says each
// beat that it is still working, so silence means a dead or frozen peer or a
// lost message, and the call fails with ErrLost within seconds.
type link struct {
	ctx   context.Context
	conn  *nats.Conn
	id    string
	serve func(*request)

	mu       sync.Mutex
	calls    int
	outgoing map[int]*outgoing
	incoming map[callKey]*request
	serving  sync.WaitGroup
}

type callKey struct {
	from string
	call int
}

// outgoing is a call that waits for its reply.
type outgoing struct {
	assembly
	to     string
	silent int
	finish context.CancelCauseFunc
}

// errAnswered ends a call that got its reply.
var errAnswered = errors.New("answered")

// request is a call from a peer. The link's serve function must answer it once.
type request struct {
	assembly
	callKey
	ctx    context.Context
	cancel context.CancelFunc
	link   *link
	method string
	whole  bool
	silent int
}

// open starts taking messages, until ctx ends.
func (l *link) open(ctx context.Context, conn *nats.Conn, id string, serve func(*request)) error {
	l.ctx, l.conn, l.id, l.serve = ctx, conn, id, serve
	l.outgoing, l.incoming = map[int]*outgoing{}, map[callKey]*request{}
	if err := subscribe(ctx, conn, peerSubject(id), l.receive); err != nil {
		return err
	}
	go everyBeat(ctx, l.tick)
	return nil
}

// subscribe handles a subject until ctx ends, and never drops a message.
func subscribe(ctx context.Context, conn *nats.Conn, subject string, handle nats.MsgHandler) error {
	sub, err := conn.Subscribe(subject, handle)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = sub.Unsubscribe() })
	return sub.SetPendingLimits(-1, -1)
}

// call sends the concatenation of pieces to a peer and returns its reply.
func (l *link) call(ctx context.Context, to, method string, pieces ...[]byte) ([]byte, error) {
	ctx, finish := context.WithCancelCause(ctx)
	defer finish(nil)
	defer context.AfterFunc(l.ctx, func() { finish(l.ctx.Err()) })()
	out := &outgoing{to: to, finish: finish}
	l.mu.Lock()
	l.calls++
	call := l.calls
	l.outgoing[call] = out
	l.mu.Unlock()

	if err := sendParts(ctx, l.conn, to, part{from: l.id, verb: method, call: call}, pieces...); err != nil {
		finish(err)
	}
	<-ctx.Done()

	l.mu.Lock()
	delete(l.outgoing, call)
	l.mu.Unlock()
	if err := context.Cause(ctx); !errors.Is(err, errAnswered) {
		l.signal(to, verbCancel, call)
		return nil, err
	}
	return out.data, nil
}

// signal sends a bare verb. Its loss only delays what a timeout would do.
func (l *link) signal(to, verb string, call int) {
	_ = sendParts(l.ctx, l.conn, to, part{from: l.id, verb: verb, call: call})
}

func (l *link) receive(msg *nats.Msg) {
	if msg.Reply != "" {
		_ = msg.Respond(nil) // opens the sender's window, and answers a sweep's probe
	}
	p, ok := parsePart(msg.Header.Get(partHeader))
	if !ok {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch p.verb {
	case verbReply, verbFailed, verbPermanent, verbLost, verbWorking:
		if out := l.outgoing[p.call]; out != nil && out.to == p.from {
			out.receive(p, msg.Data)
		}
	case verbCancel:
		if r := l.incoming[callKey{p.from, p.call}]; r != nil {
			r.cancel()
		}
	default:
		l.receiveRequest(p, msg.Data)
	}
}

func (out *outgoing) receive(p part, data []byte) {
	out.silent = 0
	if p.verb == verbWorking {
		return
	}
	inOrder, whole := out.add(p, data)
	switch {
	case !inOrder:
		out.finish(lost(errors.New("part of the reply went missing")))
	case !whole:
	case p.verb == verbReply:
		out.finish(errAnswered)
	case p.verb == verbPermanent:
		out.finish(Permanent(errors.New(string(out.data))))
	case p.verb == verbLost:
		out.finish(lost(errors.New(string(out.data))))
	default:
		out.finish(errors.New(string(out.data)))
	}
}

func (l *link) receiveRequest(p part, data []byte) {
	key := callKey{p.from, p.call}
	r := l.incoming[key]
	if l.ctx.Err() != nil || (r == nil && p.offset > 0) || (r != nil && r.whole) {
		return
	}
	if r == nil {
		r = &request{callKey: key, link: l, method: p.verb}
		r.ctx, r.cancel = context.WithCancel(l.ctx)
		l.incoming[key] = r
	}
	r.silent = 0
	inOrder, whole := r.add(p, data)
	if !inOrder {
		l.forget(r)
	} else if r.whole = whole; whole {
		l.serving.Go(func() { l.serve(r) })
	}
}

func (l *link) forget(r *request) {
	r.cancel()
	delete(l.incoming, r.callKey)
}

// answer sends the reply, or the error with its class.
func (r *request) answer(reply []byte, err error) {
	l, verb := r.link, verbReply
	if err == nil && len(reply) > MaxMessage {
		err = Permanent(errors.New("the result is over the limit of 2 GiB"))
	}
	switch {
	case err == nil:
	case r.ctx.Err() != nil:
		verb, reply = verbLost, []byte("it was stopped")
	case errors.Is(err, ErrLost):
		verb, reply = verbLost, []byte(err.Error())
	case errors.Is(err, errPermanent):
		verb, reply = verbPermanent, []byte(err.Error())
	default:
		verb, reply = verbFailed, []byte(err.Error())
	}
	// If this fails, the caller hears nothing more and tries again.
	_ = sendParts(r.ctx, l.conn, r.from, part{from: l.id, verb: verb, call: r.call}, reply)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.forget(r)
}

// tick gives up on silent peers and tells callers that we are still working.
func (l *link) tick() {
	var working []callKey
	l.mu.Lock()
	for _, out := range l.outgoing {
		if out.silent++; out.silent > patience {
			out.finish(lost(errors.New("it stopped answering")))
		}
	}
	for key, r := range l.incoming {
		if r.silent++; !r.whole && r.silent > patience {
			l.forget(r)
		} else {
			working = append(working, key)
		}
	}
	l.mu.Unlock()
	for _, key := range working {
		l.signal(key.from, verbWorking, key.call)
	}
}

// drop ends the calls to a peer that has gone.
func (l *link) drop(peer string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, out := range l.outgoing {
		if out.to == peer {
			out.finish(lost(errors.New("it left or stopped answering")))
		}
	}
}

// drain waits, once the link's context has ended, for requests being served.
// It does not wait long for a handler that ignores its context.
func (l *link) drain() {
	idle, done := context.WithCancel(context.Background())
	l.mu.Lock() // no request starts after this
	go func() {
		l.serving.Wait()
		done()
	}()
	l.mu.Unlock()
	sleep(idle, grace/2)
}
