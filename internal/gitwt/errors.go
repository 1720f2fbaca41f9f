package gitwt

import (
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/atelier-works/factory/internal/work"
)

// Faults of the environment: wait, then do the same again.
var (
	ErrUnavailable = errors.New("the remote is unavailable")
	ErrDiskFull    = work.WithRemedy(&work.Shortage{Resource: work.Disk}, "free some space in the state directory")
	ErrDamaged     = errors.New("the mirror is damaged; the next fetch rebuilds it")
)

// What is absent or out of bounds.
var (
	ErrAccess    = work.WithRemedy(errors.New("the repository was not found or access was refused"), "check the token's permissions")
	ErrEmpty     = work.WithRemedy(errors.New("the repository is empty"), "push a first commit")
	ErrNoBranch  = errors.New("no such branch")
	ErrNoCommit  = errors.New("no such commit")
	ErrNoFile    = errors.New("no such file")
	ErrNoTree    = errors.New("no such tree")
	ErrUnrelated = errors.New("the commits share no history")
	ErrTooLarge  = errors.New("too large")
)

// Why a push did not happen, besides ErrAccess and WorkflowError.
var (
	ErrMoved         = errors.New("the branch moved; start again from its head")
	ErrRules         = errors.New("the repository's rules refuse the push")
	ErrSecret        = errors.New("GitHub's push protection found a secret in the commit")
	ErrPrivateEmail  = errors.New("the commit would publish an address that its account keeps private")
	ErrArchived      = work.WithRemedy(errors.New("the repository is archived"), "unarchive it to allow pushes")
	ErrDefaultBranch = errors.New("factory never pushes to a default branch")
	ErrNotDescendant = errors.New("the commit does not descend from the branch's head, and factory never rewrites history")
)

// WorkflowError is a push refused because it changes a workflow file.
type WorkflowError struct {
	// File is empty if GitHub ran out of time to tell whether any changes.
	File string
}

func (e *WorkflowError) Error() string {
	if e.File == "" {
		return "GitHub ran out of time to tell whether the push changes a workflow, which a token with the Workflows permission is spared"
	}
	return fmt.Sprintf("the push changes %s, which needs a permission that the token lacks", e.File)
}

// gitError is a git process that ended badly.
type gitError struct {
	verb   string
	code   int
	stderr string
	kind   error // one of the errors above, or nil
}

func (e *gitError) Error() string {
	said := strings.Join(strings.Fields(e.stderr), " ")
	if said == "" {
		said = fmt.Sprintf("exit status %d", e.code)
	}
	if e.kind == nil {
		return fmt.Sprintf("git %s: %s", e.verb, said)
	}
	return fmt.Sprintf("%v (git %s: %s)", e.kind, e.verb, said)
}

func (e *gitError) Unwrap() error { return e.kind }

// exitedWithNo reports whether err is exit code 1, git's answer for "no" or "none".
func exitedWithNo(err error) bool {
	failure, ok := errors.AsType[*gitError](err)
	return ok && failure.code == 1
}

// fileError names the action behind a file system error. It keeps nil.
func fileError(action string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("%s: %w (%w)", action, ErrDiskFull, err)
	}
	return fmt.Errorf("%s: %w", action, err)
}
