package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// helperFlag is followed by the number of the control socket's descriptor.
const helperFlag = "--sandbox-helper="

// RunHelper must be the first call in main, and in TestMain of any package whose
// tests open a Sandbox. In a process that was started as a run's helper it does
// that job and exits. In any other it returns.
func RunHelper() {
	if len(os.Args) != 2 || !strings.HasPrefix(os.Args[1], helperFlag) {
		return
	}
	// Not os.Exit, whose hooks in a test binary print to the command's output
	// and, under the race detector, wait for a second.
	if err := help(strings.TrimPrefix(os.Args[1], helperFlag)); err != nil {
		fmt.Fprintln(os.Stderr, "sandbox helper:", err)
		syscall.Exit(1)
	}
	syscall.Exit(0)
}

func help(descriptor string) error {
	fd, err := strconv.Atoi(descriptor)
	if err != nil {
		return err
	}
	control, err := unixConn(fd)
	if err != nil {
		return err
	}
	if err := errors.Join(withholdDescriptors(fd), shieldProcess(), adoptOrphans()); err != nil {
		return err
	}
	// Only the daemon ends the helper. Signals are caught, not ignored, because
	// the command would inherit an ignored one.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)

	orders := json.NewDecoder(control)
	var p plan
	if err := orders.Decode(&p); err != nil {
		return err
	}
	listeners, err := listen(p.Listen)
	if err := sendListeners(control, listeners); err != nil {
		return err
	}
	var end report
	if err == nil {
		end.ExitCode, err = supervise(p, orders)
	}
	if err != nil {
		end.Error = err.Error()
	}
	return json.NewEncoder(control).Encode(end)
}

// withholdDescriptors keeps the descriptors from first up away from the command.
// Whatever started the daemon may have left some open, and no mode guards those.
func withholdDescriptors(first int) error {
	dir, err := os.Open(descriptorDir)
	if err != nil {
		return err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	for _, name := range names {
		if fd, err := strconv.Atoi(name); err == nil && fd >= first {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}

func listen(addresses []string) ([]*os.File, error) {
	var files []*os.File
	for _, address := range addresses {
		file, err := listenAt(address)
		if err != nil {
			return nil, fmt.Errorf("forwarding a port into the sandbox: %w; give the service another port", err)
		}
		files = append(files, file)
	}
	return files, nil
}

func listenAt(address string) (*os.File, error) {
	addr, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	return listener.File()
}

// supervise runs the command and leaves no process behind. It alone reaps
// children, so a process id that it signals cannot have been reused.
func supervise(p plan, orders *json.Decoder) (int, error) {
	childEnded := make(chan os.Signal, 1)
	signal.Notify(childEnded, syscall.SIGCHLD)
	pid, err := startCommand(p)
	if err != nil {
		return 0, fmt.Errorf("starting %s in the sandbox: %w", p.Path, err)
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
	return family.exitCode, nil
}

func startCommand(p plan) (int, error) {
	if err := errors.Join(os.Chdir(p.Dir), os.Setenv("PATH", lookupEnv(p.Env, "PATH"))); err != nil {
		return 0, err
	}
	path, err := exec.LookPath(p.Path)
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return 0, fmt.Errorf("%w; install it, or list its directory in sandbox.read_paths", errors.Unwrap(err))
	}
	attr := &syscall.ProcAttr{Env: p.Env, Sys: &syscall.SysProcAttr{Setpgid: true}}
	for fd := range p.Files {
		attr.Files = append(attr.Files, uintptr(fd))
		if fd != syscall.Stdout && fd != syscall.Stderr {
			defer syscall.Close(fd) // so that the other end sees the command close it
		}
	}
	start := func() (int, error) {
		args := append([]string{p.Path}, p.Args...)
		if p.Files <= syscall.Stderr+1 {
			return syscall.ForkExec(path, args, attr)
		}
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		return startShielded(path, args, attr)
	}
	if len(p.Landlock) > 0 {
		return startUnderLandlock(p.Landlock, start)
	}
	return start()
}

// family is the command and the orphans that the helper has adopted.
type family struct {
	command      int
	commandEnded bool
	exitCode     int
}

// reap collects the children that have ended and reports whether any are left.
func (f *family) reap() bool {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil || pid == 0:
			return err == nil
		case pid == f.command && !f.commandEnded:
			f.commandEnded, f.exitCode = true, status.ExitStatus()
			if status.Signaled() {
				f.exitCode = 128 + int(status.Signal())
			}
		}
	}
}
