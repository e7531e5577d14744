package featurex

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/chirpline/chirpline/dsp"
	"github.com/chirpline/chirpline/ingest"
	"github.com/chirpline/chirpline/matrix"
)

// Recording is a mono signal that can be read more than once, and so never has to be held whole.
type Recording struct {
	Rate float64 // samples a second
	// Play passes every sample to emit, in blocks that are valid until emit returns.
	Play func(emit func(samples []float32) error) error
}

const blockSamples = 1 << 14

// Clip is a Recording of samples in memory.
func Clip(samples []float32, rate float64) Recording {
	return Recording{rate, func(emit func([]float32) error) error {
		for block := range slices.Chunk(samples, blockSamples) {
			if !(matrix.From(1, len(block), block).Energy() < math.Inf(1)) {
				return errors.New("a sample is not a finite number")
			}
			if err := emit(block); err != nil {
				return err
			}
		}
		return nil
	}}
}

// OpenRecording is a Recording of the bytes of a WAV, FLAC, .npy or CSV file. The last two state
// no sample rate and take the one given.
func OpenRecording(file io.ReaderAt, size int64, rate float64) (Recording, error) {
	open := func() (*ingest.AudioReader, error) { return ingest.OpenAudio(io.NewSectionReader(file, 0, size), rate) }
	audio, err := open()
	if err != nil {
		return Recording{}, err
	}
	return Recording{audio.Rate, func(emit func([]float32) error) error {
		audio, err := open()
		if err != nil {
			return err
		}
		return drain(audio, emit)
	}}, nil
}

func drain(audio *ingest.AudioReader, emit func([]float32) error) error {
	for {
		samples, err := audio.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = emit(samples)
		}
		if err != nil {
			return err
		}
	}
}

// playAt plays the recording resampled to rate, until ctx ends.
func (r Recording) playAt(ctx context.Context, rate float64, emit func([]float32) error) error {
	next := func(samples []float32) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return emit(samples)
	}
	if r.Rate == rate {
		return r.Play(next)
	}
	const mostStretch = 64
	if !(r.Rate*mostStretch >= rate) {
		return fmt.Errorf("a rate of %g Hz is far too low for spectrograms made at %g Hz", r.Rate, rate)
	}
	resampler, err := dsp.NewResampler(r.Rate, rate)
	if err != nil {
		return err
	}
	if err := r.Play(func(samples []float32) error { return next(resampler.Push(samples)) }); err != nil {
		return err
	}
	return next(resampler.Flush())
}
