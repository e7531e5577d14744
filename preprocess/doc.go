// Package preprocess makes frames of pictures, recordings and arrays, and
// measures their columns with sensing matrices.
//
// A frame is a square matrix of values in [0, 1] with a column for each step in
// time. Row 0 is the top of a picture and the lowest frequency of a spectrogram.
package preprocess
