package parallel

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// core is the processor that the caller was running on a moment ago.
func core() int {
	var number uint32
	_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&number)), 0, 0) // a failure makes all cores one
	return int(number)
}
