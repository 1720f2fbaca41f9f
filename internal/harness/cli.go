package harness

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/work"
)

// CLI describes an agent's command-line program.
type CLI struct {
	Name    string // in a sentence
	Setting string // the config key that names its command
	Install string // the command that installs the tested version

	Oldest, Tested work.Version
	// VersionEnv is its environment when it is asked for its version.
	VersionEnv []string
	// Conversations is the one directory in a request's ConfigDir that is kept from run to run.
	Conversations string
	// Behind, if set, returns the program that a launcher starts.
	Behind func(launcher string) (string, error)
}

// Find returns the file behind a command, which is a path or a name on PATH.
// Each run looks again, because an update may move a link to another file.
func (c CLI) Find(command string) (string, error) {
	path, err := exec.LookPath(command)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err == nil && c.Behind != nil {
		path, err = c.Behind(path)
	}
	if err != nil {
		return "", work.WithRemedy(fmt.Errorf("find %s: %w", c.Name, err), "install it with `"+c.Install+"`, or set "+c.Setting+" to its path")
	}
	return path, nil
}

// Version asks a program for its version where it will have to run: in the sandbox.
// If it names none, the error is what it printed.
func (c CLI) Version(ctx context.Context, box *sandbox.Sandbox, program string) (work.Version, error) {
	out, complaints := work.Tail{Limit: 1000}, work.Tail{Limit: 1000}
	result, err := box.Run(ctx, sandbox.Spec{
		Path: program, Args: []string{"--version"}, ReadPaths: []string{program}, Stdout: &out, Stderr: &complaints, Env: c.VersionEnv,
	})
	if err != nil {
		return "", err
	}
	if version := work.VersionIn(string(out.Bytes())); result.ExitCode == 0 && version != "" {
		return version, nil
	}
	return "", errors.New(strings.TrimSpace(string(out.Bytes()) + string(complaints.Bytes())))
}

// CheckVersion refuses a version with which no run could start.
func (c CLI) CheckVersion(version work.Version) error {
	if !version.Before(c.Oldest) {
		return nil
	}
	return work.WithRemedy(fmt.Errorf("this %s is version %s, and factory needs %s or later", c.Name, version, c.Oldest), "run `"+c.Install+"`")
}

// CheckInstalled finds a command and judges its version. One that keeps that to itself, as a wrapper may, is judged by its runs.
func (c CLI) CheckInstalled(ctx context.Context, box *sandbox.Sandbox, command string) error {
	program, err := c.Find(command)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if version, _ := c.Version(ctx, box, program); version != "" {
		return c.CheckVersion(version)
	}
	return nil
}
