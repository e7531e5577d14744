package gradient

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/chirpline/chirpline/schema"
	"github.com/chirpline/chirpline/stages/cluster"
	"github.com/chirpline/chirpline/train"
)

// reopenPeriod is how long packs stay open. An open pack that the cache has
// evicted still takes up the disk.
const reopenPeriod = 10 * time.Second

// briefing is all that a worker needs for a job beside the weights.
type briefing struct {
	Job  train.Job
	Data Data
}

// Services returns the worker's side of a [Pool], for cluster.Work.
func Services() map[string]func(cluster.Env) cluster.Service {
	return map[string]func(cluster.Env) cluster.Service{
		Stage: func(env cluster.Env) cluster.Service { return &service{env: env} },
	}
}

// service computes one run's orders on one worker.
type service struct {
	env               cluster.Env
	job               string
	worker            *train.Worker
	train, validation *Examples
	opened            time.Time
	reply             bytes.Buffer
}

func (s *service) Serve(ctx context.Context, request []byte) ([]byte, error) {
	orders, _, err := schema.Orders.Unmarshal(request)
	if err != nil {
		return nil, err
	}
	if len(orders) != 1 {
		return nil, fmt.Errorf("a message of %d orders", len(orders))
	}
	order := orders[0]
	if s.worker == nil || order.Job != s.job {
		if len(order.Briefing) == 0 {
			return schema.Answers.Encode(&s.reply)
		}
		if err := s.brief(order); err != nil {
			return nil, err
		}
	}
	start := time.Now()
	if start.Sub(s.opened) > reopenPeriod {
		s.Close()
		s.opened = start
	}
	compute := s.gradient
	if order.Validate {
		compute = s.losses
	}
	answers, err := compute(ctx, order)
	if err != nil {
		return nil, err
	}
	for i := range answers {
		answers[i].Seconds = time.Since(start).Seconds()
	}
	return schema.Answers.Encode(&s.reply, answers...)
}

func (s *service) brief(order schema.Order) error {
	b := briefing{Data: Data{Train: new(schema.ItemIndex), Validation: new(schema.ItemIndex)}}
	if err := json.Unmarshal(order.Briefing, &b); err != nil {
		return err
	}
	worker, err := train.NewWorker(b.Job, s.env.Threads)
	if err != nil {
		return err
	}
	s.Close()
	s.job, s.worker = order.Job, worker
	s.train, s.validation = NewExamples(s.env, b.Data.Train), NewExamples(s.env, b.Data.Validation)
	return nil
}

func (s *service) gradient(ctx context.Context, order schema.Order) ([]schema.Answer, error) {
	sums, err := s.worker.Gradient(ctx, s.train, train.Request{
		Step: order.Step, Weights: order.Weights, Items: order.Items, First: order.First, Last: order.Last,
	})
	answers := make([]schema.Answer, len(sums))
	for i, sum := range sums {
		answers[i] = schema.Answer{First: sum.First, Last: sum.Last, Losses: []float64{sum.Loss}, Gradient: sum.Gradient}
	}
	return answers, err
}

func (s *service) losses(ctx context.Context, order schema.Order) ([]schema.Answer, error) {
	if order.First < 0 || order.First > order.Last || order.Last > s.validation.Len() {
		return nil, fmt.Errorf("there are no validation items %d to %d", order.First, order.Last)
	}
	items := make([]int, order.Last-order.First)
	for i := range items {
		items[i] = order.First + i
	}
	losses, err := s.worker.Losses(ctx, s.validation, order.Weights, items)
	return []schema.Answer{{First: order.First, Last: order.Last, Losses: losses}}, err
}

func (s *service) Close() {
	if s.worker != nil {
		s.train.Close()
		s.validation.Close()
	}
}
