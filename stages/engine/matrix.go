package engine

import (
	"context"
	"fmt"

	"github.com/chirpline/chirpline/matrix"
	"github.com/chirpline/chirpline/schema"
	"github.com/chirpline/chirpline/stages/cluster"
	"github.com/chirpline/chirpline/stages/store"
)

// maxPackedValues is what fits in the largest pack.
const maxPackedValues = 1 << 30

// Matrix locates a matrix in a pack.
type Matrix struct {
	Pack       store.Hash
	Offset     uint32
	Rows, Cols int
	// Digest is the hash of its values, which unlike its place is the same in every store.
	Digest store.Hash
}

// ReadMatrix fetches a matrix on a worker.
func ReadMatrix(ctx context.Context, env cluster.Env, m Matrix) (*matrix.Dense, error) {
	if m.Rows < 1 || m.Cols < 1 || m.Rows > maxPackedValues/m.Cols {
		return nil, fmt.Errorf("%w: a packed matrix of %d×%d", schema.ErrDamaged, m.Rows, m.Cols)
	}
	values := matrix.New(m.Rows, m.Cols)
	return values, ReadInto(ctx, env, values, m)
}

// ReadInto is ReadMatrix into a contiguous matrix of the same shape.
func ReadInto(ctx context.Context, env cluster.Env, values *matrix.Dense, m Matrix) error {
	pack, err := env.Open(ctx, m.Pack.String())
	if err != nil {
		return err
	}
	defer pack.Close()
	return schema.ReadPacked(values, pack, m.Offset)
}

// Matrix fetches a matrix on the coordinator.
func (e *Engine) Matrix(m Matrix) (*matrix.Dense, error) {
	return ReadMatrix(context.Background(), e.Env(), m)
}
