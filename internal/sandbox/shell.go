package sandbox

import (
	"cmp"
	"context"
	"errors"
)

// Shell runs command with bash, or with sh where there is no bash. It ignores
// the Path and Args of spec and is otherwise like Run.
func (s *Sandbox) Shell(ctx context.Context, spec Spec, command string) (Result, error) {
	if !s.CanRunCommands() {
		return Result{ExitCode: -1}, errors.New("running a command: no sandbox works here: " + bubblewrapRemedy)
	}
	spec.Path, spec.Args = shellPath(spec.Image), []string{"-c", command}
	return s.Run(ctx, spec)
}

func shellPath(image *Image) string {
	if image != nil {
		return cmp.Or(image.Bash(), "/bin/sh")
	}
	if exists("/bin/bash") {
		return "/bin/bash"
	}
	return "/bin/sh"
}
