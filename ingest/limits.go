package ingest

import (
	"errors"
	"fmt"
	"io"
)

// The limits on input.
const (
	// MaxFileBytes bounds a file that is read whole. Archives and stacks of frames are streamed and may be larger.
	MaxFileBytes = 2 << 30
	// MaxPixels bounds an image.
	MaxPixels = 250_000_000
	// MaxValues bounds the numbers of an array, and the samples of a recording, that is held in memory.
	MaxValues = 1 << 28
	// MaxChannels bounds the channels of a recording.
	MaxChannels = 256
	// MaxExpansion bounds an archive's content: MaxFileBytes plus so many times the archive's own size.
	MaxExpansion = 200
)

var (
	// ErrTooLarge reports input beyond one of the limits.
	ErrTooLarge = errors.New("too large")
	// ErrCutShort reports a file that ends before its header says it does.
	ErrCutShort = errors.New("the file is cut short")
	// ErrUnknownFormat reports content that is not data of any kind read here.
	ErrUnknownFormat = errors.New("not a supported format")
	// ErrNoRate reports a signal in an array or table whose sample rate was not given.
	ErrNoRate = errors.New("a .npy or CSV signal does not record its sample rate")
)

func tooLarge(what string, limit int64) error {
	return fmt.Errorf("%w: the limit is %d %s", ErrTooLarge, limit, what)
}

// cutShort names an early end of input for what it is, and passes other errors on.
func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrCutShort
	}
	return err
}

// containPanic, deferred, turns a panic of a library's decoder on damaged input into an error.
func containPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the file is damaged: %v", cause)
	}
}
