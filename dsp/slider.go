package dsp

import "gonum.org/v1/gonum/dsp/fourier"

// slider moves a window along a stream of samples and transforms what it covers.
type slider struct {
	hop      int
	taper    []float64
	fft      *fourier.FFT
	samples  []float32
	held     int // samples of the current window so far; negative in a gap between windows
	tapered  []float64
	spectrum []complex128
}

func newSlider(s Spectrogram) *slider {
	return &slider{
		hop:      s.Hop,
		taper:    s.taper(),
		fft:      fourier.NewFFT(s.Size),
		samples:  make([]float32, s.Size),
		tapered:  make([]float64, s.Size),
		spectrum: make([]complex128, s.Bins()),
	}
}

// fill takes samples until the window is full and returns the rest.
func (s *slider) fill(samples []float32) []float32 {
	if s.held < 0 {
		gap := min(-s.held, len(samples))
		s.held += gap
		samples = samples[gap:]
	}
	n := copy(s.samples[max(s.held, 0):], samples)
	s.held += n
	return samples[n:]
}

func (s *slider) full() bool { return s.held == len(s.samples) }

// advance returns the spectrum of the full window, valid until the next call, and moves on by a hop.
func (s *slider) advance() []complex128 {
	for i, x := range s.samples {
		s.tapered[i] = float64(x) * s.taper[i]
	}
	copy(s.samples, s.samples[min(s.hop, len(s.samples)):])
	s.held -= s.hop
	return s.fft.Coefficients(s.spectrum, s.tapered)
}
