package gradient

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/chirpline/chirpline/schema"
)

// buffers holds encoded orders, so that a step allocates none.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// ask has a worker compute its share, and times it. The answers lie in reply.
func (p *Pool) ask(ctx context.Context, order schema.Order, s share) (answers []schema.Answer, reply []byte, err error) {
	order.First, order.Last = s.first, s.last
	start := time.Now()
	answers, reply, err = p.exchange(ctx, order, s.worker)
	if err == nil && len(answers) == 0 {
		order.Briefing, start = p.briefing, time.Now()
		answers, reply, err = p.exchange(ctx, order, s.worker)
	}
	if err == nil && len(answers) == 0 {
		err = fmt.Errorf("worker %s gave an empty answer", s.worker.Name)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		s.worker.forget()
	} else if !order.Validate {
		s.worker.record(s.size(), len(answers), answers[0].Seconds, time.Since(start).Seconds())
	}
	return answers, reply, err
}

func (p *Pool) exchange(ctx context.Context, order schema.Order, m *member) ([]schema.Answer, []byte, error) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	request, err := schema.Orders.Encode(buffer, order)
	if err != nil {
		return nil, nil, err
	}
	reply, err := p.session.Call(ctx, m.WorkerStatus, Stage, request)
	if err != nil {
		return nil, nil, err
	}
	answers, _, err := schema.Answers.Unmarshal(reply)
	return answers, reply, err
}
