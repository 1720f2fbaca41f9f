package gitwt

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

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

// classifyPush classifies a failed push from git's report of the ref and its messages.
func classifyPush(report string, failure *gitError) error {
	workflow := regexp.MustCompile("refusing to allow .* to create or update workflow [`']?([^`'\n]+?)[`']? without")
	if match := workflow.FindStringSubmatch(report + failure.stderr); match != nil {
		return &WorkflowError{File: match[1]}
	}
	if strings.Contains(report+failure.stderr, "Unable to determine if workflow can be created") {
		return &WorkflowError{}
	}
	_, reason, rejected := strings.Cut(report, "[remote rejected]")
	reason, _, _ = strings.Cut(reason, "\n")
	failure.stderr += reason
	switch {
	case strings.Contains(report, "(stale info)"):
		failure.kind = ErrMoved
	case !rejected || errors.Is(failure, ErrArchived):
	case containsAny(strings.ToLower(reason), "internal server error", "(failure)", "(failed)", "unpacker error", "timeout"):
		failure.kind = ErrUnavailable
	// Another push came between, perhaps a late one of our own. The next try sees whose it was.
	case strings.Contains(failure.stderr, "cannot lock ref") && containsAny(failure.stderr, "reference already exists", "but expected", "File exists"):
		failure.kind = ErrUnavailable
	case strings.Contains(reason, "permission denied"):
		failure.kind = ErrAccess
	case containsAny(strings.ToLower(failure.stderr), "push cannot contain secrets", "gh009:"):
		failure.kind = ErrSecret
	case containsAny(failure.stderr, "GH007:", "email privacy restrictions"):
		failure.kind = ErrPrivateEmail
	default:
		failure.kind = ErrRules
	}
	return failure
}
