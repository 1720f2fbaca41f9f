package gitwt

import (
	"errors"
	"fmt"
	"slices"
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

// saidNo reports whether err is exit code 1, git's answer for "no" or "none".
func saidNo(err error) bool {
	failure, ok := errors.AsType[*gitError](err)
	return ok && failure.code == 1
}

// classify names the cause behind git's words, or returns nil. The order
// matters, because git follows a specific complaint with general ones.
func classify(stderr string, remote *Remote) error {
	networked := remote != nil
	if networked {
		stderr = strings.ReplaceAll(stderr, remote.URL, "") // a repository may be named like a fault
	}
	says := func(phrases ...string) bool { return containsAny(strings.ToLower(stderr), phrases...) }
	switch short := work.ShortageSaid(stderr); {
	case says("no space left on device", "disk quota exceeded", "out of diskspace"):
		return ErrDiskFull
	case short != nil:
		return short
	case says("fatal: out of memory") && !says("remote: fatal: out of memory"):
		return &work.Shortage{Resource: work.Memory}
	case networked && says("was archived", "is archived"):
		return ErrArchived
	case networked && says("returned error: 5", "returned error: 429", "returned error: 408"):
		return ErrUnavailable
	case networked && says("returned error: 4", "returned error: 3", "http 401", "http 403", "http 404",
		"authentication failed", "could not read username", "repository not found", "' not found"):
		return ErrAccess
	case networked && says("couldn't find remote ref", "not our ref", "unadvertised object"):
		return ErrNoCommit
	case says("corrupt", "object file", "not a git repository", "bad config", "inflate:", "does not match index",
		"unable to read sha1", "unable to read tree", "did not send all necessary objects"):
		return ErrDamaged
	case networked && says("unable to access", "rpc failed", "early eof", "hung up", "unexpected disconnect",
		"is this a git repository", "expected flush", "protocol error", "were received", "still expected"):
		return ErrUnavailable
	case says("bad object", "not a valid object", "not a valid commit", "not a tree object", "unknown revision",
		"invalid revision range", "not something we can merge", "failed to unpack tree"):
		return ErrNoCommit
	case says("unrelated histories"):
		return ErrUnrelated
	}
	return nil
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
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
