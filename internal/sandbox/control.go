package sandbox

import (
	"errors"
	"net"
	"os"
	"syscall"

	"github.com/atelier-works/factory/internal/work"
)

// The daemon sends a plan and perhaps an interrupt, and closes its side to have
// everything killed. The helper answers with one byte that carries its
// listeners, and later with a report.
type (
	plan struct {
		Path     string
		Args     []string
		Dir      string
		Env      []string
		Listen   []string       // addresses to open in the run's network
		Landlock []landlockRule // none outside that mode
		// MaxProcesses, if set, is the command's RLIMIT_NPROC.
		MaxProcesses int64
	}
	interrupt struct{}
	report    struct {
		ExitCode int
		Error    string
		Short    *work.Shortage // the cause of Error, if it is one
		// These two show what came and went between two looks of the watch.
		LargestProcess int64 // in bytes
		Leftovers      int64 // the processes that outlived the command
	}
)

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	// A child that inherited our side would keep a run alive past the daemon.
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	theirs = os.NewFile(uintptr(fds[1]), "control")
	if ours, err = unixConn(fds[0]); err != nil {
		theirs.Close()
		return nil, nil, err
	}
	return ours, theirs, nil
}

// unixConn takes over fd. Children do not inherit the result.
func unixConn(fd int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(fd), "control")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	unixConn, ok := conn.(*net.UnixConn)
	if !ok {
		conn.Close()
		return nil, errors.New("the control descriptor is not a unix socket")
	}
	return unixConn, nil
}

func sendListeners(control *net.UnixConn, listeners []*os.File) error {
	var fds []int
	for _, file := range listeners {
		defer file.Close()
		fds = append(fds, int(file.Fd()))
	}
	var rights []byte
	if len(fds) > 0 {
		rights = syscall.UnixRights(fds...)
	}
	_, _, err := control.WriteMsgUnix([]byte{0}, rights, nil)
	return err
}

// receiveListeners returns no listeners if the helper could not open them all.
// Its report then says why.
func receiveListeners(control *net.UnixConn, want int) ([]net.Listener, error) {
	rights := make([]byte, syscall.CmsgSpace(4*want))
	_, n, _, _, err := control.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(rights[:n])
	if err != nil || len(messages) == 0 {
		return nil, err
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	var listeners []net.Listener
	for _, fd := range fds {
		file := os.NewFile(uintptr(fd), "listener")
		listener, listenErr := net.FileListener(file)
		file.Close()
		if err = errors.Join(err, listenErr); listenErr == nil {
			listeners = append(listeners, listener)
		}
	}
	if err != nil {
		for _, listener := range listeners {
			listener.Close()
		}
		return nil, err
	}
	return listeners, nil
}
