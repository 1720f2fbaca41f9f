package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

const (
	role = "factory"
	port = "5432" // only names the socket
)

// cluster is a server's files, and what is needed to run programs on them.
type cluster struct {
	dir     string
	scratch bool

	account   *syscall.Credential // nil unless this process is root
	programs  Programs
	password  secret.Value
	socketDir string
}

// home is the directory that belongs to the server.
func (c *cluster) home(names ...string) string {
	return filepath.Join(append([]string{c.dir, "server"}, names...)...)
}

// prepare leaves the cluster ready to launch, whatever an interrupted start left.
func (c *cluster) prepare(ctx context.Context, logger *slog.Logger) (err error) {
	if c.account, err = makeHome(c.home()); err != nil {
		return err
	}
	home, err := c.lockHome(ctx)
	if err != nil {
		return err
	}
	defer home.Close()

	major, err := c.dataVersion()
	if err != nil {
		return err
	}
	if c.programs, err = Find(major); err != nil {
		return err
	}
	stored, err := os.ReadFile(filepath.Join(c.dir, "password"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	c.password = secret.New(string(stored))
	switch {
	case major == 0:
		logger.Info("Creating the private database", "dir", c.dir, "postgresql", c.programs.Major)
		err = c.create(ctx, home)
	case c.password.IsZero():
		logger.Warn("the private database's password file is gone; setting a new password")
		err = c.resetPassword(ctx, home)
	}
	if err != nil {
		return err
	}
	return c.chooseSocketDir()
}

// lockHome opens the server's directory once no program is working in it.
// Every program inherits the lock, and so does every process that it forks,
// which makes it a surer sign than the process id in PostgreSQL's lock files.
func (c *cluster) lockHome(ctx context.Context) (*os.File, error) {
	home, err := os.Open(c.home())
	if err != nil {
		return nil, fmt.Errorf("%w: run factory as the user who first ran it, or chown -R the state directory", err)
	}
	if err = waitForLock(ctx, home, 2*time.Minute); errors.Is(err, errLocked) {
		err = fmt.Errorf("an earlier server is still running: end the process named in %s", c.home("data", "postmaster.pid"))
	}
	if err != nil {
		_ = home.Close()
		return nil, err
	}
	// After a reboot, the id in these may belong to some other process.
	_ = os.Remove(c.home("data", "postmaster.pid"))
	_ = os.Remove(c.home(socketName + ".lock"))
	return home, nil
}

// dataVersion returns the major version that made the data, or 0 without data.
func (c *cluster) dataVersion() (int, error) {
	if _, err := os.Lstat(c.home("data")); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	text, err := os.ReadFile(c.home("data", "PG_VERSION"))
	if errors.Is(err, fs.ErrPermission) {
		return 0, fmt.Errorf("%w: chown -R the state directory to this user", err)
	}
	major, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if major <= 0 {
		return 0, fmt.Errorf("%s has no valid PG_VERSION: move it away to start afresh, then restore a backup", c.home("data"))
	}
	return major, nil
}

// create makes the data under another name, so that it appears whole or not at all.
func (c *cluster) create(ctx context.Context, home *os.File) error {
	root, err := os.OpenRoot(c.home())
	if err != nil {
		return err
	}
	defer root.Close()
	c.password = secret.New(rand.Text())
	defer func() { _ = root.Remove("password.new") }()
	err = errors.Join(root.RemoveAll("data.new"), root.WriteFile("password.new", []byte(c.password.Reveal()), 0o600))
	if err == nil && c.account != nil {
		err = root.Lchown("password.new", int(c.account.Uid), int(c.account.Gid))
	}
	if err != nil {
		return err
	}
	args := []string{
		"--pgdata", c.inside("data.new"), "--pwfile", c.inside("password.new"), "--username", role,
		"--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--data-checksums",
	}
	if c.scratch {
		args = append(args, "--no-sync")
	}
	if err := c.run(c.command(ctx, home, c.programs.Path("initdb"), args...)); err != nil {
		return errors.Join(ctx.Err(), err)
	}
	if err := c.storePassword(); err != nil {
		return err
	}
	if err := root.Rename("data.new", "data"); err != nil {
		return err
	}
	return c.sync(home)
}

func (c *cluster) resetPassword(ctx context.Context, home *os.File) error {
	c.password = secret.New(rand.Text())
	cmd := c.command(ctx, home, c.programs.Path("postgres"), "--single", "-D", c.inside("data"),
		"-c", "exit_on_error=on", "-c", "log_min_error_statement=panic", "postgres")
	cmd.Stdin = strings.NewReader(fmt.Sprintf("ALTER ROLE %s PASSWORD '%s'\n", role, c.password.Reveal()))
	if err := c.run(cmd); err != nil {
		return err
	}
	return c.storePassword()
}

func (c *cluster) storePassword() error {
	file, err := os.OpenFile(filepath.Join(c.dir, "password"), os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(c.password.Reveal() + "\n")
	return errors.Join(err, c.sync(file), file.Close())
}

func (c *cluster) sync(file *os.File) error {
	if c.scratch {
		return nil
	}
	return file.Sync()
}

// command prepares a program that holds the lock on home as descriptor 3.
func (c *cluster) command(ctx context.Context, home *os.File, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TZ=UTC"}
	cmd.ExtraFiles = []*os.File{home}
	// In a session of its own it is out of reach of the terminal's Ctrl-C.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: c.account}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

func (c *cluster) run(cmd *exec.Cmd) error {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	err := cmd.Start()
	if err == nil {
		// It may first have to recover the data.
		stop := work.OnDisk.Watch(func() int64 { return dirs.Measure(c.dir).Bytes }, func() { _ = cmd.Cancel() })
		if err = cmd.Wait(); stop() {
			err = work.ErrOverdue
		}
	}
	if err != nil {
		return c.explain(fmt.Errorf("run %s: %w: %s", filepath.Base(cmd.Path), err, lastLines(stderr.String())))
	}
	return nil
}

// explain adds the remedy to an error from one of PostgreSQL's programs.
func (c *cluster) explain(err error) error {
	remedy := "mend that"
	if c.account != nil && strings.Contains(strings.ToLower(err.Error()), "permission denied") {
		remedy = fmt.Sprintf("PostgreSQL refuses to run as root, so user %d has to reach %s and %s; "+
			"run factory as an ordinary user", c.account.Uid, c.programs.Dir, c.home())
	}
	return fmt.Errorf("%w: %s, or set FACTORY_DATABASE_URL to use another server", err, remedy)
}

func lastLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-3):], "; ")
}
