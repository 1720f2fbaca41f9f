package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/atelier-works/factory/internal/work"
)

// supervise runs the command and leaves no process behind. It alone reaps
// children, so a process id that it signals cannot have been reused.
func supervise(p plan, orders *json.Decoder) (report, error) {
	childEnded := make(chan os.Signal, 1)
	signal.Notify(childEnded, syscall.SIGCHLD)
	pid, err := startCommand(p)
	if err != nil {
		return report{}, fmt.Errorf("starting %s in the sandbox: %w", p.Path, err)
	}
	interrupts := make(chan interrupt)
	go func() {
		defer close(interrupts)
		for orders.Decode(&interrupt{}) == nil {
			interrupts <- interrupt{}
		}
	}()

	family := family{command: pid}
	for family.reap(); !family.commandEnded; family.reap() {
		select {
		case <-childEnded:
		case _, open := <-interrupts:
			if open {
				_ = syscall.Kill(pid, syscall.SIGINT)
			} else {
				_ = syscall.Kill(pid, syscall.SIGKILL)
				interrupts = nil
			}
		}
	}
	// The group takes most leftovers at one stroke. The others become our
	// children as their parents die.
	_ = syscall.Kill(-pid, syscall.SIGKILL)
	for family.reap() {
		killChildren()
		select {
		case <-childEnded:
		case <-time.After(10 * time.Millisecond):
		}
	}
	return family.end, nil
}

func startCommand(p plan) (int, error) {
	if err := errors.Join(os.Chdir(p.Dir), os.Setenv("PATH", lookupEnv(p.Env, "PATH"))); err != nil {
		return 0, err
	}
	path, err := exec.LookPath(p.Path)
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return 0, work.WithRemedy(errors.Unwrap(err), "install it, or list its directory in sandbox.read_paths")
	}
	attr := &syscall.ProcAttr{Env: p.Env, Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setpgid: true}}
	defer syscall.Close(syscall.Stdin) // so that the other end sees the command close it
	start := func() (int, error) {
		defer limitProcesses(p.MaxProcesses)()
		return syscall.ForkExec(path, append([]string{p.Path}, p.Args...), attr)
	}
	if len(p.Landlock) > 0 {
		return startUnderLandlock(p.Landlock, start)
	}
	return start()
}

// limitProcesses lowers this process's limit for a child to inherit, and returns what undoes that.
func limitProcesses(most int64) (undo func()) {
	var old unix.Rlimit
	if most == 0 || unix.Getrlimit(unix.RLIMIT_NPROC, &old) != nil {
		return func() {}
	}
	// Neither call can fail, since the hard limit stays.
	_ = unix.Setrlimit(unix.RLIMIT_NPROC, &unix.Rlimit{Cur: min(old.Cur, uint64(most)), Max: old.Max})
	return func() { _ = unix.Setrlimit(unix.RLIMIT_NPROC, &old) }
}

// family is the command and the orphans that the helper has adopted.
type family struct {
	command      int
	commandEnded bool
	end          report
}

// reap collects the children that have ended and reports whether any are left.
func (f *family) reap() bool {
	for {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, &usage)
		f.end.LargestProcess = max(f.end.LargestProcess, usage.Maxrss*maxrssBytes)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil || pid == 0:
			return err == nil
		case pid == f.command && !f.commandEnded:
			f.commandEnded, f.end.ExitCode = true, status.ExitStatus()
			if status.Signaled() {
				f.end.ExitCode = 128 + int(status.Signal())
			}
		case f.commandEnded:
			f.end.Leftovers++
		}
	}
}
