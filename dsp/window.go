package dsp

import "math"

// The windows of a Spectrogram.
const (
	// Hann is the periodic Hann window, SciPy's get_window("hann", n).
	Hann = "hann"
	// Hamming is the symmetric Hamming window, NumPy's and MATLAB's hamming(n).
	Hamming = "hamming"
)

// taper returns the weights of the spectrogram's window.
func (s Spectrogram) taper() []float64 {
	mean, period := 0.5, float64(s.Size)
	if s.Window == Hamming {
		mean, period = 0.54, period-1
	}
	w := make([]float64, s.Size)
	for i := range w {
		w[i] = mean - (1-mean)*math.Cos(2*math.Pi*float64(i)/period)
	}
	return w
}

// kaiser is the Kaiser window of shape beta at x in [-1, 1], up to a constant factor.
func kaiser(x, beta float64) float64 {
	// The power series of the Bessel function I₀ at beta·√(1−x²).
	q := beta * beta * (1 - x*x) / 4
	sum := 1.0
	for k, term := 1.0, 1.0; term > 1e-12*sum; k++ {
		term *= q / (k * k)
		sum += term
	}
	return sum
}
