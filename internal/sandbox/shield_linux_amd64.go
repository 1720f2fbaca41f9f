package sandbox

import (
	"errors"
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

// startShielded starts a command whose memory and descriptors are closed to
// its own children. Claude Code holds the model's credential, and without this
// its shell could read that from /proc.
//
// Only a process itself can turn "dumpable" off, and exec turns it back on. So
// the command is traced up to its first system call, made to repeat that call
// as the prctl, and let go. The caller's thread must be locked.
func startShielded(path string, args []string, attr *syscall.ProcAttr) (int, error) {
	attr.Sys.Ptrace = true
	pid, err := syscall.ForkExec(path, args, attr)
	if errors.Is(err, syscall.EPERM) { // this host forbids tracing
		attr.Sys.Ptrace = false
		return syscall.ForkExec(path, args, attr)
	}
	if err != nil {
		return 0, err
	}
	if err := makeUndumpable(pid); err != nil {
		_ = unix.Kill(pid, unix.SIGKILL)
		return 0, fmt.Errorf("shielding the process: %w", err)
	}
	return pid, nil
}

func makeUndumpable(pid int) error {
	const syscallInstructionSize = 2
	var saved unix.PtraceRegs
	if err := errors.Join(awaitTrap(pid), stepOverSyscall(pid), unix.PtraceGetRegs(pid, &saved)); err != nil {
		return err
	}
	call := saved
	call.Rip -= syscallInstructionSize
	call.Rax, call.Rdi, call.Rsi = unix.SYS_PRCTL, unix.PR_SET_DUMPABLE, 0
	if err := errors.Join(unix.PtraceSetRegs(pid, &call), stepOverSyscall(pid), unix.PtraceGetRegs(pid, &call)); err != nil {
		return err
	}
	if call.Rax != 0 {
		return syscall.Errno(-call.Rax)
	}
	return errors.Join(unix.PtraceSetRegs(pid, &saved), unix.PtraceDetach(pid))
}

// stepOverSyscall runs a stopped process to the end of its next system call.
func stepOverSyscall(pid int) error {
	for range 2 { // it stops on the way in, and on the way out
		if err := unix.PtraceSyscall(pid, 0); err != nil {
			return err
		}
		if err := awaitTrap(pid); err != nil {
			return err
		}
	}
	return nil
}

func awaitTrap(pid int) error {
	var status unix.WaitStatus
	_, err := unix.Wait4(pid, &status, 0, nil)
	if errors.Is(err, unix.EINTR) {
		return awaitTrap(pid)
	}
	if err == nil && status.StopSignal() != unix.SIGTRAP {
		return fmt.Errorf("it ended or was signalled at its start (status %#x)", uint32(status))
	}
	return err
}
