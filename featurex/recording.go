package featurex

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/chirpline/chirpline/dsp"
	"github.com/chirpline/chirpline/ingest"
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
			if err := emit(block); err != nil {
				return err
			}
		}
		return nil
	}}
}

// OpenRecording is a Recording of a WAV, FLAC, .npy or CSV file. The last two state no sample
// rate and take the one given.
func OpenRecording(path string, rate float64) (Recording, error) {
	read := func(use func(*ingest.AudioReader) error) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		audio, err := ingest.OpenAudio(file, rate)
		if err != nil {
			return err
		}
		return use(audio)
	}
	r := Recording{Play: func(emit func([]float32) error) error {
		return read(func(audio *ingest.AudioReader) error { return drain(audio, emit) })
	}}
	err := read(func(audio *ingest.AudioReader) error {
		r.Rate = audio.Rate
		return nil
	})
	return r, err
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
	resampler, err := dsp.NewResampler(r.Rate, rate)
	if err != nil {
		return err
	}
	if err := r.Play(func(samples []float32) error { return next(resampler.Push(samples)) }); err != nil {
		return err
	}
	return next(resampler.Flush())
}
