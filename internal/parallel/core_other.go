//go:build !linux

package parallel

// core takes all processors for one, since the system does not say which is running the caller.
func core() int { return 0 }
