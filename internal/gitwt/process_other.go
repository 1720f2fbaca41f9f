//go:build !linux

package gitwt

import "syscall"

// processAttributes gives git a process group of its own. Only Linux can tie it
// to the daemon's life; here it ends when it finishes or finds its pipes closed.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
