package claude

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/work"
)

const (
	// Tested is the version in tools/package.json.
	Tested work.Version = "2.1.358"
	// oldest is the first version with --restricted.
	oldest work.Version = "2.1.248"
	// Install is the command that installs the tested version.
	Install = "npm install -g @anthropic-ai/claude-code@" + string(Tested)
)

// Version asks the program for its version where it will have to run: in the sandbox.
// If it names none, the error is what it printed.
func Version(ctx context.Context, box *sandbox.Sandbox, program string) (work.Version, error) {
	out := work.Tail{Limit: 2000}
	result, err := box.Run(ctx, sandbox.Spec{
		Path: program, Args: []string{"--version"}, ReadPaths: []string{program}, Stdout: &out, Stderr: &out,
		Env: []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
	})
	if err != nil {
		return "", err
	}
	said := strings.TrimSpace(string(out.Bytes()))
	if version := work.VersionIn(said); result.ExitCode == 0 && version != "" {
		return version, nil
	}
	return "", errors.New(said)
}

// CheckVersion refuses a version with which no run could start.
func CheckVersion(version work.Version) error {
	if !version.Before(oldest) {
		return nil
	}
	return work.WithRemedy(fmt.Errorf("this Claude Code is version %s, and factory needs %s or later", version, oldest), "run `"+Install+"`")
}

// CheckInstalled is CheckVersion for the Runner's program. One that keeps its version
// to itself, as a wrapper may, is judged by its runs.
func (r *Runner) CheckInstalled(ctx context.Context) error {
	program, err := Find(r.opts.Command)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if version, _ := Version(ctx, r.box, program); version != "" {
		return CheckVersion(version)
	}
	return nil
}
