package fault

import (
	"errors"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/work"
)

// stopFor gives a person's words for the refusals of GitHub and git.
func stopFor(err error) error {
	const retry = ", then run `factory retry {id}`."
	stop := func(code, next string) *work.Stop {
		return work.NewStop(work.NeedsHuman, work.AtStep, code, work.Sentence(err.Error()), next+retry)
	}
	refusedPush := func(code, next string) *work.Stop {
		refused := stop(code, next)
		refused.Reason.Next += " Or add `--note TEXT`, and Claude makes another commit."
		return refused
	}
	_, workflow := errors.AsType[*gitwt.WorkflowError](err)
	switch {
	case errors.Is(err, github.ErrArchived) || errors.Is(err, gitwt.ErrArchived):
		return stop("repository_archived", "Unarchive the repository")
	case errors.Is(err, github.ErrGone):
		return &work.Stop{Status: work.Cancelled, Reason: work.Gone}
	case errors.Is(err, github.ErrNotFound) || errors.Is(err, gitwt.ErrAccess) || errors.Is(err, github.ErrNoToken):
		// GitHub can be slow to show what was just made, so these get their tries.
		unreachable := stop(work.Unreachable, "Check that the repository exists and that the token may write to it")
		unreachable.AfterTries = true
		return unreachable
	case github.Forbidden(err):
		return stop("permission_missing", "Give the token that permission")
	case workflow:
		return refusedPush("workflow_permission", "Give the token the Workflows permission (`workflow` for a classic one)")
	case errors.Is(err, gitwt.ErrRules):
		return refusedPush("push_refused", "Let factory's account push to its `factory/` branches")
	case errors.Is(err, gitwt.ErrEmpty):
		return stop("repository_empty", "Push a first commit")
	case errors.Is(err, gitwt.ErrNoBranch):
		return stop("branch_missing", "Create the branch or correct `base_branch`")
	}
	return err
}
