package ingest

import (
	"errors"
	"fmt"
	"io"
)

// untilEOF is the length of a pcmStream whose header gave none.
const untilEOF = -1

// pcmStream decodes interleaved binary samples and averages their channels.
type pcmStream struct {
	r        io.Reader
	encoding encoding
	channels int
	length   int64 // samples of one channel, or untilEOF
	done     int64
	raw      []byte
	block    []float32
}

func newPCMStream(r io.Reader, e encoding, channels int, length int64) *pcmStream {
	samples := int64(blockSamples)
	if length != untilEOF {
		samples = min(samples, length)
	}
	return &pcmStream{
		r: r, encoding: e, channels: channels, length: length,
		raw:   make([]byte, int(samples)*channels*e.width),
		block: make([]float32, samples),
	}
}

func (p *pcmStream) next() ([]float32, error) {
	want, stride := int64(len(p.block)), p.channels*p.encoding.width
	if p.length != untilEOF {
		want = min(want, p.length-p.done)
	}
	n, err := io.ReadFull(p.r, p.raw[:int(want)*stride])
	block := p.block[:n/stride]
	p.done += int64(len(block))
	switch err = cutShort(err); {
	case err == nil:
	case !errors.Is(err, ErrCutShort):
		return nil, err
	case p.length != untilEOF:
		return nil, missingSamples(p.done, p.length)
	case n%stride > 1: // a single byte is the padding to an even length
		return nil, fmt.Errorf("%w: it ends inside a sample", ErrCutShort)
	}
	if len(block) == 0 {
		return nil, io.EOF
	}
	for i := range block {
		sum := 0.0
		for at := i * stride; at < (i+1)*stride; at += p.encoding.width {
			sum += p.encoding.decode(p.raw[at:])
		}
		block[i] = float32(sum / float64(p.channels))
	}
	return block, checkFinite(block)
}

func missingSamples(found, promised int64) error {
	return fmt.Errorf("%w: it holds %d of its %d samples", ErrCutShort, found, promised)
}
