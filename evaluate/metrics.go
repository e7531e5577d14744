// Package evaluate scores recovered frames against their originals and
// compares recovery methods on the same measurements.
package evaluate

import (
	"math"

	"github.com/chirpline/chirpline/matrix"
)

// MaxDecibels is the SNR and PSNR of an exact recovery. It lies just beyond
// what float32 resolves, and keeps every mean finite.
const MaxDecibels = 150

// Scores holds the quality of one recovered frame.
type Scores struct {
	// SNR is the original's variance over MSE, in dB. It is NaN for a constant
	// original, which has no signal to compare the error with.
	SNR float64
	// PSNR is 1/MSE in dB: the peak is 1.
	PSNR float64
	// SSIM is the mean structural similarity over uniform 7×7 windows.
	SSIM float64
	// MSE is the mean squared error.
	MSE float64
}

// Score compares recovered, clipped to [0, 1], with truth. It changes neither,
// and panics if their shapes differ.
func Score(truth, recovered *matrix.Dense) Scores {
	if truth.Rows != recovered.Rows || truth.Cols != recovered.Cols {
		panic("evaluate: the original and the recovery differ in shape")
	}
	clipped := recovered.Clone()
	clip(clipped)
	return scoreClipped(truth, clipped)
}

func clip(frame *matrix.Dense) {
	for i := range frame.Rows {
		row := frame.Row(i)
		for j, v := range row {
			if v < 0 {
				row[j] = 0
			} else if v > 1 {
				row[j] = 1
			}
		}
	}
}

func scoreClipped(truth, recovered *matrix.Dense) Scores {
	// Deviations are taken from one of the frame's own values, so that a
	// constant frame has a variance of exactly zero.
	origin := float64(truth.At(0, 0))
	var sum, squares, errors float64
	for i := range truth.Rows {
		got := recovered.Row(i)
		for j, want := range truth.Row(i) {
			deviation, miss := float64(want)-origin, float64(got[j])-float64(want)
			sum += deviation
			squares += deviation * deviation
			errors += miss * miss
		}
	}
	count := float64(truth.Rows * truth.Cols)
	mse, variance := errors/count, (squares-sum*sum/count)/count
	scores := Scores{SNR: math.NaN(), PSNR: decibels(1 / mse), SSIM: ssim(truth, recovered), MSE: mse}
	if variance > 0 {
		scores.SNR = decibels(variance / mse)
	}
	return scores
}

func decibels(ratio float64) float64 {
	return min(10*math.Log10(ratio), MaxDecibels)
}
