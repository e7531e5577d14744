// Package faults holds only tests. They run the built program as real processes
// on loopback, disturb it, and compare its results with an undisturbed run's.
// They need Linux, for signals and for limits on a running process.
//
// CHIRPLINE_FAULTS sets how many faults the suite injects, and
// CHIRPLINE_FAULT_SEED which ones.
package faults
