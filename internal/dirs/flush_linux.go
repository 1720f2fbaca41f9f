package dirs

import (
	"os"

	"golang.org/x/sys/unix"
)

// Flush makes what was written under an open directory outlast a power cut.
func Flush(dir *os.File) error { return unix.Syncfs(int(dir.Fd())) }
