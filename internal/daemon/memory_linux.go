package daemon

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// unmapColdCode lets go of the binary's read-only pages. Most were touched
// once, and those still in use come back from the page cache.
func unmapColdCode() {
	executable, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps")
	var start, end uintptr
	var readOnly bool
	for line := range strings.Lines(string(mappings)) {
		fields := strings.Fields(line)
		switch {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"): // the head of a mapping
			_, err := fmt.Sscanf(fields[0], "%x-%x", &start, &end)
			readOnly = err == nil && !strings.Contains(fields[1], "w") && strings.HasSuffix(line, " "+executable+"\n")
		case readOnly && fields[0] == "Swap:" && fields[1] == "0": // the later of the two lines
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
		case fields[0] == "Anonymous:" && fields[1] != "0": // the loader wrote to it, and that would be lost
			readOnly = false
		}
	}
}
