// Package dsp turns sampled signals into spectrograms and back: windows, the
// short-time Fourier transform and its inverse, mel bands and resampling.
//
// Every transform streams. It takes its input in pieces of any length, keeps
// about one window of it, and gives the same bits however the input was cut.
// A transform is not safe for concurrent use.
package dsp
