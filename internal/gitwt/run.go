package gitwt

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

const (
	maxOutput = 64 << 20
	maxStderr = 8 << 10

	gitServer = "a git server" // what a transfer waits for
)

// command is one git process.
type command struct {
	args     []string
	stdin    []byte
	env      []string
	dir      string
	limit    int          // of the output, in bytes; maxOutput if zero
	stream   func(string) // if set, is given the output in pieces of whole lines, and little of it is held
	excludes string       // a file of further patterns to ignore
	remote   *Remote      // only with one can git use the network
}

// run runs git on gitDir. It returns the output even with an error, which is
// ErrTooLarge when the output was cut at the limit.
func (s *Store) run(ctx context.Context, gitDir string, c command) ([]byte, error) {
	var masker secret.Masker
	if c.remote != nil {
		if err := c.remote.check(); err != nil {
			return nil, err
		}
		masker.Add(c.remote.Token)
		defer work.WaitingFor(ctx, gitServer)()
	}
	// What a fetch has received so far lies in the mirror, and so earns it more time.
	running, stop := s.deadline.Context(ctx, func() int64 { return int64(len(c.stdin)) + dirs.Measure(gitDir, c.dir).Bytes })
	defer stop()
	stdout := &cappedBuffer{limit: cmp.Or(c.limit, maxOutput), onFull: stop, stream: c.stream}
	stderr := &cappedBuffer{limit: maxStderr, onFull: func() {}}

	cmd := exec.CommandContext(running, s.program, append([]string{"--git-dir=" + gitDir}, c.args...)...)
	cmd.Dir = cmp.Or(c.dir, s.root)
	cmd.Env = slices.Concat(s.env, s.settings(c), c.env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(c.stdin), stdout, stderr
	endWithDaemon(cmd, c.remote != nil)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Minute

	// The signal for a dead parent follows the thread that started the child.
	runtime.LockOSThread()
	err := cmd.Run()
	runtime.UnlockOSThread()
	stdout.handOver(len(stdout.data))

	verb := c.args[0]
	exit, ended := errors.AsType[*exec.ExitError](err)
	switch {
	case stdout.full:
		return stdout.data, fmt.Errorf("%w: git %s gave over %d bytes", ErrTooLarge, verb, stdout.limit)
	case err == nil:
		return stdout.data, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("git %s: %w", verb, ctx.Err())
	case running.Err() != nil && c.remote != nil:
		return nil, &work.Stalled{For: gitServer, Err: fmt.Errorf("%w (git %s: %w)", ErrUnavailable, verb, work.ErrOverdue)}
	case running.Err() != nil:
		return nil, fmt.Errorf("git %s: %w", verb, work.ErrOverdue)
	case !ended:
		return nil, fileError("start git "+verb, err)
	}
	said := masker.Mask(strings.ToValidUTF8(string(stderr.data), "?"))
	failure := &gitError{verb: verb, code: exit.ExitCode(), stderr: said, kind: classify(said, c.remote)}
	if errors.Is(failure, ErrUnavailable) && containsAny(said, "Operation too slow", "timed out", "Timeout was reached") { // curl's words
		return stdout.data, &work.Stalled{For: gitServer, Err: failure}
	}
	return stdout.data, failure
}
