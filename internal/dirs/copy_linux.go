package dirs

import (
	"os/exec"
	"slices"
	"syscall"
)

// adaptCopy asks for shared blocks, and keeps a copy from outliving a killed daemon.
func adaptCopy(cmd *exec.Cmd) {
	cmd.Args = slices.Insert(cmd.Args, 1, "--reflink=auto")
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
