//go:build !linux

package gitwt

import (
	"os/exec"
	"syscall"
)

// endWithDaemon gives git a process group of its own. Only Linux can tie it to the
// daemon's life; here it ends when it finishes or finds its pipes closed.
func endWithDaemon(cmd *exec.Cmd, _ bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}
