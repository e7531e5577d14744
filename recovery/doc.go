// Package recovery reconstructs frames from compressed measurements of their columns.
//
// It has the sequential iterative soft-thresholding algorithm (SISTA), the recurrent network that
// unfolds it (Wisdom, Powers, Pitton and Atlas 2017; Khalifa, Zhang and Sejdić 2017) with its
// gradient, and the linear estimator that a network can start from.
//
// A frame is N × T with a column per time step, and its measurements are M × T. Inside the package
// states are row vectors, so each weight matrix is the transpose of the papers'.
package recovery
