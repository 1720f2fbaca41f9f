//go:build !linux

package dirs

import (
	"os"
	"syscall"
)

// Flush makes what was written under an open directory outlast a power cut.
func Flush(*os.File) error { return syscall.Sync() }
