//go:build !(linux && amd64)

package sandbox

import "syscall"

// Here only the kernel's own rule, such as Yama's ptrace_scope, keeps a command's children out of its memory.
func startShielded(path string, args []string, attr *syscall.ProcAttr) (int, error) {
	return syscall.ForkExec(path, args, attr)
}
