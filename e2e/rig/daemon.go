package rig

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/daemon"
	"github.com/atelier-works/factory/internal/testkit"
)

// Daemon is one host: a state directory and a home, on which factory can be started again and again.
type Daemon struct {
	*World
	Home       string
	StateDir   string
	ConfigPath string
	API        client.Client // set by Start
	// Launcher is a command that is given the daemon's command line, and has to exec it.
	Launcher []string
	// Skew is how far this host's clock is off.
	Skew time.Duration

	forks   bool // the launcher stays, as the daemon's parent
	process *os.Process
	logPath string
	cmd     *exec.Cmd
	exited  chan struct{}
}

// NewDaemon prepares a host with an empty state directory.
func (w *World) NewDaemon() *Daemon {
	w.T.Helper()
	dir := testkit.Dir(w.T)
	d := &Daemon{
		World: w, Home: filepath.Join(dir, "home"), StateDir: filepath.Join(dir, "state"),
		ConfigPath: filepath.Join(dir, "factory.yaml"), logPath: filepath.Join(dir, "log"),
	}
	if err := errors.Join(os.Mkdir(d.Home, 0o700), os.WriteFile(d.logPath, nil, 0o600)); err != nil {
		w.T.Fatal(err)
	}
	d.WriteConfig()
	w.T.Cleanup(func() {
		if d.Running() {
			d.Signal(syscall.SIGCONT)
			d.Stop()
		}
		if log := d.Log(); w.T.Failed() {
			w.T.Logf("the end of the daemon's log:\n%s", log[max(0, len(log)-8000):])
		}
	})
	return d
}

// Serve starts a daemon on a new host.
func (w *World) Serve() *Daemon {
	w.T.Helper()
	d := w.NewDaemon()
	d.Start()
	return d
}

// WriteConfig saves the world's config as this host's file.
func (d *Daemon) WriteConfig() {
	d.T.Helper()
	if err := os.WriteFile(d.ConfigPath, Must(d.Config.YAML()), 0o600); err != nil {
		d.T.Fatal(err)
	}
}

// Command prepares a run of the binary on this host, with nothing of the test's environment but PATH.
func (d *Daemon) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, Binary(), args...)
	cmd.Dir = d.Home
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + d.Home, "FACTORY_STATE_DIR=" + d.StateDir, "FACTORY_CONFIG=" + d.ConfigPath,
	}
	if d.Skew != 0 {
		cmd.Env = append(cmd.Env, "FACTORY_TEST_CLOCK_SKEW="+d.Skew.String())
	}
	for name, value := range d.Env {
		if _, timed := d.T.(*testing.B); !timed && value != "" && value == d.usualDatabase {
			value += "&pool_max_conns=4" // opening all 12 costs more than most tests' queries
		}
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// Start runs `factory serve` with the world's config, and waits until it is ready.
func (d *Daemon) Start(args ...string) {
	d.T.Helper()
	d.WriteConfig()
	before := len(d.Log())
	log := Must(os.OpenFile(d.logPath, os.O_APPEND|os.O_WRONLY, 0))
	defer log.Close()
	cmd, exited := d.Command(context.Background(), append([]string{"serve"}, args...)...), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	if len(d.Launcher) > 0 {
		cmd.Path, cmd.Args = d.Launcher[0], slices.Concat(d.Launcher, cmd.Args)
	}
	if err := cmd.Start(); err != nil {
		d.T.Fatal(err)
	}
	d.cmd, d.process, d.exited = cmd, cmd.Process, exited
	go func() {
		_ = cmd.Wait() // Stop reads the exit code
		close(exited)
	}()
	ready := func() bool { return strings.Contains(d.Log()[before:], "factory is ready") }
	testkit.Eventually(d.T, "the daemon to be ready", func() bool { return ready() || !d.Running() })
	if !ready() {
		d.T.Fatal("the daemon exited at start")
	}
	if d.forks {
		d.process = Must(os.FindProcess(descendants(cmd.Process.Pid)[0].PID))
	}
	state := daemon.StateDir(d.StateDir)
	d.API = client.Client{URL: Must(state.Address()), Token: Must(state.Token()), Actor: "operator"}
}

// Running reports whether the daemon's process exists.
func (d *Daemon) Running() bool {
	select {
	case <-d.exited:
		return false
	default:
		return d.cmd != nil
	}
}

// PID is the daemon's process id.
func (d *Daemon) PID() int { return d.process.Pid }

// Signal sends the daemon a signal, if it is running.
func (d *Daemon) Signal(signal syscall.Signal) { _ = d.process.Signal(signal) }

// Kill is kill -9.
func (d *Daemon) Kill() {
	d.Signal(syscall.SIGKILL)
	<-d.exited
}

// Stop sends SIGTERM, and fails the test unless the daemon then exits with 0.
func (d *Daemon) Stop() {
	d.T.Helper()
	d.Signal(syscall.SIGTERM)
	select {
	case <-d.exited:
		Equal(d.T, "the daemon's exit code", d.cmd.ProcessState.ExitCode(), 0)
	case <-time.After(time.Minute):
		d.Signal(syscall.SIGQUIT) // for its stacks
		<-d.exited
		d.T.Error("the daemon ignored SIGTERM")
	}
}

// Log is all that the daemons on this host have printed.
func (d *Daemon) Log() string { return string(Must(os.ReadFile(d.logPath))) }

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Try runs a command of the binary to its end.
func (d *Daemon) Try(args ...string) Result {
	d.T.Helper()
	ctx, cancel := context.WithTimeout(d.T.Context(), 2*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := d.Command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		d.T.Fatal(err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Run runs a command that has to succeed, and returns what it printed.
func (d *Daemon) Run(args ...string) string {
	d.T.Helper()
	result := d.Try(args...)
	if result.Code != 0 {
		d.T.Fatalf("factory %s: exit %d: %s", strings.Join(args, " "), result.Code, result.Stderr)
	}
	return result.Stdout
}

// AwaitSavedConversation waits until the newest conversation can be resumed. An agent may write it a moment after it has asked the model.
func (d *Daemon) AwaitSavedConversation() {
	d.T.Helper()
	requests := d.Model.Requests()
	name := requests[len(requests)-1].ID + ".jsonl"
	testkit.Eventually(d.T, "the conversation to be saved", func() (saved bool) {
		_ = filepath.WalkDir(d.StateDir, func(path string, _ fs.DirEntry, _ error) error {
			if strings.HasSuffix(path, name) {
				content, _ := os.ReadFile(path)
				saved = saved || bytes.Contains(content, []byte(`"role":"user"`))
			}
			return nil
		})
		return saved
	})
}
