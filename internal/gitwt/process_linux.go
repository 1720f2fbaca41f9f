package gitwt

import "syscall"

// processAttributes gives git a process group of its own and ends it with the daemon.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
