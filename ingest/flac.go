package ingest

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/mewkiz/flac"
)

func isFLAC(head []byte) bool { return hasMagic(head, id3Size(head), "fLaC") }

// id3Size is the length of the ID3v2 tag that some taggers put before a FLAC stream, or 0.
func id3Size(head []byte) int {
	if len(head) < 10 || !hasMagic(head, 0, "ID3\x02", "ID3\x03", "ID3\x04") {
		return 0
	}
	size := 0
	for _, b := range head[6:10] {
		size = size<<7 | int(b&0x7f)
	}
	return 10 + size
}

func skipID3(r *bufio.Reader) error {
	head, err := peek(r)
	if err == nil {
		_, err = r.Discard(id3Size(head))
	}
	return cutShort(err)
}

// flacStream decodes FLAC frames and averages their channels.
type flacStream struct {
	stream *flac.Stream
	done   int64
	block  []float32
}

func openFLAC(r io.Reader) (reader *AudioReader, err error) {
	defer containPanic(&err)
	stream, err := flac.New(r)
	if err != nil {
		return nil, fmt.Errorf("FLAC: %w", cutShort(err))
	}
	f := &flacStream{stream: stream}
	return &AudioReader{Rate: float64(stream.Info.SampleRate), next: f.next, length: int64(stream.Info.NSamples)}, nil
}

func (f *flacStream) next() (block []float32, err error) {
	defer containPanic(&err)
	length := int64(f.stream.Info.NSamples) // 0 if the encoder did not know
	if length > 0 && f.done >= length {
		return nil, io.EOF
	}
	frame, err := f.stream.Next()
	if errors.Is(err, io.EOF) && length == 0 {
		return nil, io.EOF
	}
	if err == nil {
		if frame.BitsPerSample == 0 { // the header defers to the stream's
			frame.BitsPerSample = f.stream.Info.BitsPerSample
		}
		err = frame.Parse()
	}
	if err = cutShort(err); errors.Is(err, ErrCutShort) && length > 0 {
		return nil, missingSamples(f.done, length)
	} else if err != nil {
		return nil, fmt.Errorf("FLAC: %w", err)
	}
	f.block = slices.Grow(f.block[:0], int(frame.BlockSize))[:frame.BlockSize]
	step := math.Ldexp(1, 1-int(frame.BitsPerSample))
	for i := range f.block {
		sum := 0.0
		for _, channel := range frame.Subframes {
			sum += float64(channel.Samples[i]) * step
		}
		f.block[i] = float32(sum / float64(len(frame.Subframes)))
	}
	f.done += int64(len(f.block))
	return f.block, nil
}
