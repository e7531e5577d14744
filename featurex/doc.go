// Package featurex finds what sets classes of signals apart.
//
// It follows Medel, Savakis and Ghoraani, "A novel time-frequency feature extraction algorithm
// based on dictionary learning". Non-negative K-SVD learns a dictionary of spectrogram windows for
// each class (Learn). The dictionaries are then split into what is unique to a class and what
// classes share (NewDictionary). The result, a Dictionary, turns a recording into
// features, a predicted class and separated parts. Train does all the steps in memory.
//
// Spectrograms here are time-major: a matrix row is one column of the picture, lowest frequency
// first. A window of consecutive columns is thus one contiguous slice, and an atom is laid out
// like a window. No result depends on the number of threads.
package featurex
