package embedded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// tether becomes the server, and leaves a shell reading descriptor 4. However
// this process ends, the kernel closes that pipe and the shell asks the server
// for a fast shutdown. A line on the pipe dismisses the shell.
const tether = `{ read -r dismissed <&4 || kill -INT $$; } 3<&- & exec "$@" 4<&-`

// process is one life of the server.
type process struct {
	signal func(os.Signal) error
	exited chan struct{}
	status error // set before exited is closed
}

// launch starts the server and waits until it accepts connections.
func (c *cluster) launch(ctx context.Context) (*process, error) {
	running, err := c.spawn(ctx)
	if err != nil {
		return nil, err
	}
	for !c.ready() {
		select {
		case <-running.exited:
			return nil, c.explain(fmt.Errorf("the server stopped at once: %s", c.logTail()))
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), running.stop())
		case <-time.After(pollInterval):
		}
	}
	return running, nil
}

func (c *cluster) spawn(ctx context.Context) (*process, error) {
	home, err := c.lockHome(ctx)
	if err != nil {
		return nil, err
	}
	defer home.Close()
	_ = os.Rename(c.logPath(), c.logPath()+".1")
	log, err := os.OpenFile(c.logPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()

	args := []string{"-c", tether, "factory-db", c.programs.Path("postgres"), "-D", c.inside("data")}
	for _, setting := range c.settings() {
		args = append(args, "-c", setting)
	}
	cmd := c.command(context.WithoutCancel(ctx), home, "/bin/sh", args...)
	cmd.ExtraFiles = append(cmd.ExtraFiles, theirs)
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		_ = ours.Close()
		return nil, c.explain(err)
	}
	running := &process{signal: cmd.Process.Signal, exited: make(chan struct{})}
	go func() {
		running.status = cmd.Wait()
		_, _ = ours.WriteString("\n")
		_ = ours.Close()
		close(running.exited)
	}()
	return running, nil
}

// settings are given on every start, so that existing data gets them too.
func (c *cluster) settings() []string {
	socketDir := c.socketDir
	if c.usesInheritedHome() {
		socketDir = inheritedHome
	}
	settings := []string{
		"listen_addresses=", "port=" + port, "unix_socket_directories=" + socketDir, "unix_socket_permissions=0700",
		"shared_buffers=16MB", "maintenance_work_mem=16MB", "jit=off",
		"max_parallel_workers_per_gather=0", "max_logical_replication_workers=0",
		"wal_level=minimal", "max_wal_senders=0", "min_wal_size=32MB", "max_wal_size=128MB",
		// systemd empties /dev/shm of a user's files when that user logs out.
		"dynamic_shared_memory_type=mmap",
		// Clients are told of their own errors, whose details can hold private text.
		"log_min_messages=log", "log_min_error_statement=panic", "log_checkpoints=off",
	}
	if c.scratch {
		return append(settings, "max_connections=400", "fsync=off", "full_page_writes=off")
	}
	return append(settings, "max_connections=100", "fsync=on")
}

// ready reads the status that the server keeps in its lock file, as pg_ctl does.
func (c *cluster) ready() bool {
	const statusLine = 7
	text, _ := os.ReadFile(c.home("data", "postmaster.pid"))
	lines := strings.Split(string(text), "\n")
	return len(lines) > statusLine && strings.TrimSpace(lines[statusLine]) == "ready"
}

func (c *cluster) logPath() string { return filepath.Join(c.dir, "server.log") }

func (c *cluster) logTail() string {
	log, err := os.Open(c.logPath())
	if err != nil {
		return err.Error()
	}
	defer log.Close()
	_, _ = log.Seek(-2048, io.SeekEnd) // a shorter log is read from its start
	text, _ := io.ReadAll(log)
	return lastLines(string(text))
}

// stop asks for a fast shutdown, then an immediate one, then kills. None of
// them loses a committed transaction.
func (p *process) stop() error {
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGKILL} {
		_ = p.signal(signal) // fails only when the server is gone already
		select {
		case <-p.exited:
			return nil
		case <-time.After(20 * time.Second):
		}
	}
	return errors.New("stop the private PostgreSQL: it outlives SIGKILL: check the disk that holds the state directory")
}
