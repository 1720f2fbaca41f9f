package gitwt

import (
	"os/exec"
	"syscall"
)

// endWithDaemon gives git a process group of its own and ends it with the daemon. The
// kernel signals only the daemon's own child, so on the network, where git has
// helpers, that child is a shell that ends the whole group.
func endWithDaemon(cmd *exec.Cmd, hasHelpers bool) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if hasHelpers {
		const script = `trap 'kill -9 0' TERM; exec 3<&0; "$@" <&3 3<&- & wait $!`
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", script, "sh", cmd.Path}, cmd.Args[1:]...)
		cmd.SysProcAttr.Pdeathsig = syscall.SIGTERM
	}
}
