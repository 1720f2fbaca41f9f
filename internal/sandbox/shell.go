package sandbox

import (
	"context"
	"errors"
)

// outputLimit is how much of a shell command's output is kept, in bytes.
const outputLimit = 32 << 10

// ShellResult is how a shell command ended and what it printed.
type ShellResult struct {
	ExitCode int
	// Output is stdout and stderr together, as valid UTF-8. Beyond 32 KiB it is
	// the start and the end, with a line that says how much was left out.
	Output       string
	RefusedHosts []string
}

// Shell runs command with bash, or with sh where there is no bash. It ignores
// the Path, Args, Stdout and Stderr of spec and is otherwise like Run.
func (s *Sandbox) Shell(ctx context.Context, spec Spec, command string) (ShellResult, error) {
	if !s.CanRunCommands() {
		return ShellResult{ExitCode: -1}, errors.New("running a command: no sandbox works here: " + bubblewrapRemedy)
	}
	output := newClip(outputLimit)
	spec.Path, spec.Args = shellPath(), []string{"-c", command}
	spec.Stdout, spec.Stderr = output, output
	result, err := s.Run(ctx, spec)
	return ShellResult{ExitCode: result.ExitCode, Output: output.String(), RefusedHosts: result.RefusedHosts}, err
}

func shellPath() string {
	if exists("/bin/bash") {
		return "/bin/bash"
	}
	return "/bin/sh"
}
