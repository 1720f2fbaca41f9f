package harness

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/work"
)

// Driver runs one kind of coding agent. It is safe for concurrent use.
type Driver interface {
	// Run runs the agent until it ends, a limit is reached or ctx ends, and leaves no process behind.
	// Every ending is a Result; an error means that the agent could not be started, so that nothing was spent.
	Run(ctx context.Context, q Request) (Result, error)
	// CheckInstalled refuses an installation of the agent with which no run could start.
	CheckInstalled(ctx context.Context) error
}

// Find returns the file behind a command, which is a path or a name on PATH.
func Find(command string) (string, error) {
	path, err := exec.LookPath(command)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// Version asks a program for its version where it will have to run: in the sandbox.
// If it names none, the error is what it printed.
func Version(ctx context.Context, box *sandbox.Sandbox, program string, env ...string) (work.Version, error) {
	out, complaints := work.Tail{Limit: 1000}, work.Tail{Limit: 1000}
	result, err := box.Run(ctx, sandbox.Spec{
		Path: program, Args: []string{"--version"}, ReadPaths: []string{program}, Stdout: &out, Stderr: &complaints, Env: env,
	})
	if err != nil {
		return "", err
	}
	if version := work.VersionIn(string(out.Bytes())); result.ExitCode == 0 && version != "" {
		return version, nil
	}
	return "", errors.New(strings.TrimSpace(string(out.Bytes()) + string(complaints.Bytes())))
}

// CheckVersion has check judge a program's version. One that keeps it to itself, as a wrapper may, is judged by its runs.
func (h Host) CheckVersion(ctx context.Context, program string, check func(work.Version) error, env ...string) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if version, _ := Version(ctx, h.Sandbox, program, env...); version != "" {
		return check(version)
	}
	return nil
}

// clearConfigDir leaves only the directory of the conversations in dir. The commands of an
// earlier run could write there, and the agent would take what they left for its own settings.
func clearConfigDir(dir, conversations string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == conversations && entry.IsDir() {
			continue
		}
		if err := dirs.Remove(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
