package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/atelier-works/factory/internal/work"
)

const (
	helperFlag = "--sandbox-helper"
	// controlDescriptor is the socket to the daemon.
	controlDescriptor = 3
)

// RunHelper must be the first call in main, and in TestMain of any package whose
// tests open a Sandbox. In a process that was started as a run's helper it does
// that job and exits. In any other it returns.
func RunHelper() {
	if len(os.Args) != 2 || os.Args[1] != helperFlag {
		return
	}
	// Not os.Exit, whose hooks in a test binary print to the command's output
	// and, under the race detector, wait for a second.
	if err := help(); err != nil {
		fmt.Fprintln(os.Stderr, "sandbox helper:", err)
		syscall.Exit(1)
	}
	syscall.Exit(0)
}

func help() error {
	control, err := unixConn(controlDescriptor)
	if err != nil {
		return err
	}
	volunteerForOOM() // a shielded process may not
	if err := errors.Join(withholdDescriptors(controlDescriptor), shieldProcess(), adoptOrphans()); err != nil {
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
		end, err = supervise(p, orders)
	}
	if err != nil {
		end.Error, end.Short = err.Error(), work.ShortageIn(err)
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
