package ingest

import (
	"context"
	"io"
)

// meter counts the bytes of a long read, and ends it when the context does.
type meter struct {
	ctx   context.Context
	r     io.Reader
	count int64
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.r.Read(p)
	m.count += int64(n)
	return n, err
}
