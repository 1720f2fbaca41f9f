package daemon

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/secret"
)

// StateDir is the directory in which one daemon keeps its files.
type StateDir string

// What a state directory holds.
const (
	lockFile     = "lock"
	instanceFile = "instance"  // the id of the last daemon that ran here
	addressFile  = "address"   // its URL, for commands on this host
	tokenFile    = "api-token" // unless FACTORY_API_TOKEN is set
	tidiedFile   = "tidied"    // the time of the last cleanup that this host has followed
	backupsDir   = "backups"
	postgresDir  = "postgres"
	gitDir       = "git"
	spacesDir    = "workspaces"
	cacheDir     = "cache"
	imagesDir    = "images"
	tempDir      = "tmp"
)

func (s StateDir) path(name string) string { return filepath.Join(string(s), name) }

// lock takes the directory for this process. The kernel frees it however the process ends.
func (s StateDir) lock() (*os.File, error) {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return nil, fmt.Errorf("make the state directory: %w; choose another with --state-dir", err)
	}
	file, err := os.OpenFile(s.path(lockFile), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("use the state directory: %w; choose another with --state-dir", err)
	}
	// A daemon that was just killed may take a moment to be gone.
	for deadline := time.Now().Add(time.Second); ; time.Sleep(20 * time.Millisecond) {
		if err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
			return file, nil
		}
		if time.Now().After(deadline) {
			return nil, errors.Join(fmt.Errorf("another factory is using %s; stop it, or choose another --state-dir", s), file.Close())
		}
	}
}

// read returns a file's text, or "" if there is no such file.
func (s StateDir) read(name string) (string, error) {
	content, err := os.ReadFile(s.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(content), err
}

// write replaces a file in one step, so that a reader or a crash never sees half of it.
func (s StateDir) write(name, text string) error {
	if err := os.WriteFile(s.path(name+".new"), []byte(text), 0o600); err != nil {
		return err
	}
	return os.Rename(s.path(name+".new"), s.path(name))
}

// Address is the URL of the daemon that last ran here, or "".
func (s StateDir) Address() (string, error) { return s.read(addressFile) }

// Token is the API token that was generated here, if one was.
func (s StateDir) Token() (secret.Value, error) {
	text, err := s.read(tokenFile)
	return secret.New(text), err
}

func (s StateDir) ensureToken() (secret.Value, error) {
	token, err := s.Token()
	if err != nil || !token.IsZero() {
		return token, err
	}
	text := rand.Text()
	return secret.New(text), s.write(tokenFile, text+"\n")
}

// InUse reports whether a process holds the directory.
func (s StateDir) InUse() bool { return s.isLocked(lockFile) }

func (s StateDir) isLocked(name string) bool {
	file, err := os.Open(s.path(name))
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}

func (d *Daemon) takeStateDir(ctx context.Context) error {
	if config.BelongsToService(string(d.StateDir)) {
		return &SetupError{fmt.Sprintf("%s is the system service's, which could not read what root wrote there; "+
			"run `systemctl start factory`, or choose another --state-dir", d.StateDir)}
	}
	lock, err := d.StateDir.lock()
	if err != nil {
		return err
	}
	d.onClose(func() { _ = lock.Close() })
	// Sandboxes are given real paths.
	resolved, err := filepath.Abs(string(d.StateDir))
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return err
	}
	d.StateDir = StateDir(resolved)
	if err := d.awaitLoan(ctx); err != nil {
		return err
	}
	if err := dirs.Remove(d.StateDir.path(tempDir)); err != nil {
		return err
	}
	if err := d.makeRoom(ctx); err != nil {
		return err
	}
	for _, dir := range []string{spacesDir, cacheDir, tempDir} {
		if err := os.MkdirAll(d.StateDir.path(dir), 0o700); err != nil {
			return err
		}
	}
	if d.apiToken = d.Secrets.APIToken; d.apiToken.IsZero() {
		d.apiToken, err = d.StateDir.ensureToken()
		d.Masker.Add(d.apiToken)
	}
	return err
}
