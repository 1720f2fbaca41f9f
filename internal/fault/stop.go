package fault

import (
	"cmp"
	"errors"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/work"
)

// stopFor gives a person's words for the refusals of GitHub and git.
func stopFor(err error) error {
	if errors.Is(err, github.ErrGone) {
		return &work.Stop{Status: work.Cancelled, Reason: work.Gone}
	}
	if named := cmp.Or(pushStop(err), accessStop(err), requestStop(err)); named != nil {
		return named
	}
	return err
}

func stop(err error, code, remedy string) *work.Stop {
	return work.NewStop(work.NeedsHuman, work.AtStep, code, work.Sentence(err.Error()), remedy+", then run `factory retry {id}`.")
}

// afterTries is for a refusal that may pass by itself.
func afterTries(s *work.Stop) *work.Stop {
	s.AfterTries = true
	return s
}

func accessStop(err error) *work.Stop {
	switch {
	case errors.Is(err, github.ErrArchived) || errors.Is(err, gitwt.ErrArchived):
		return stop(err, "repository_archived", "Unarchive the repository")
	case errors.Is(err, github.ErrNotFound) || errors.Is(err, gitwt.ErrAccess) || errors.Is(err, github.ErrNoToken):
		// GitHub can be slow to show what was just made.
		return afterTries(stop(err, work.Unreachable, "Check that the repository exists and that the token may write to it"))
	case github.Forbidden(err):
		return stop(err, "permission_missing", "Give the token that permission")
	case errors.Is(err, gitwt.ErrEmpty):
		return stop(err, "repository_empty", "Push a first commit")
	case errors.Is(err, gitwt.ErrNoBranch):
		return stop(err, "branch_missing", "Create the branch or correct `base_branch`")
	}
	return nil
}

func requestStop(err error) *work.Stop {
	switch {
	case errors.Is(err, github.ErrIssuesOff):
		return stop(err, "issues_off", "Turn issues on")
	case errors.Is(err, github.ErrLocked):
		return stop(err, "conversation_locked", "Unlock it or lift the limit that GitHub names")
	case errors.Is(err, github.ErrReviewPending):
		return stop(err, "review_pending", "Sign in as that account and submit or discard the review")
	case errors.Is(err, github.ErrCommitGone):
		return work.NewStop(work.NeedsHuman, work.Afresh, "head_rewritten",
			"The branch was force-pushed during the review, and GitHub takes no review of the earlier commit.",
			"Run `factory retry {id}` to review the branch as it is now.")
	case errors.Is(err, github.ErrUnsupported):
		return stop(err, "github_unsupported", "Upgrade the server")
	case errors.Is(err, github.ErrUndecodable):
		return afterTries(stop(err, "reply_undecodable", "Upgrade factory"))
	case github.Invalid(err): // GitHub also answers so when it suspects spam
		return afterTries(stop(err, "request_refused", "Mend what GitHub names"))
	}
	return nil
}

func pushStop(err error) *work.Stop {
	orAnotherCommit := func(code, remedy string) *work.Stop {
		refused := stop(err, code, remedy)
		refused.Reason.Next += " Or add `--note TEXT`, and the agent makes another commit."
		return refused
	}
	afresh := func(code, next string) *work.Stop {
		return work.NewStop(work.NeedsHuman, work.Afresh, code, work.Sentence(err.Error()), next)
	}
	if workflow, ok := errors.AsType[*gitwt.WorkflowError](err); ok {
		refused := orAnotherCommit("workflow_permission", "Give the token the Workflows permission (`workflow` for a classic one)")
		refused.AfterTries = workflow.File == ""
		return refused
	}
	switch {
	case errors.Is(err, gitwt.ErrRules):
		return orAnotherCommit("push_refused", "Let factory's account push to its branches")
	case errors.Is(err, gitwt.ErrSecret):
		return afresh("push_protection", "Run `factory retry {id} --note TEXT` and have the agent take it out. "+
			"If it is no secret, allow it at the address that GitHub gives, and retry without a note.")
	case errors.Is(err, gitwt.ErrPrivateEmail):
		return afresh("email_private", "Set `git.email` to the account's noreply address, then run `factory retry {id} --note TEXT` for a new commit.")
	case errors.Is(err, gitwt.ErrMoved):
		return afresh("branch_taken", "Run `factory retry {id}`, which chooses another name for the branch.")
	}
	return nil
}
