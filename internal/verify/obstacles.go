package verify

import (
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// obstacleOf says why a check that fails on the base too cannot be judged.
func obstacleOf(outcome workspace.Outcome) work.Reason {
	if obstacle, known := outcome.Obstacle(); known {
		return obstacle
	}
	reason := work.Reason{Code: "red_on_base", Message: "It fails on the base commit, and its output does not tell a new failure from an old one."}
	const split = "give each of its steps a check of its own"
	switch tests, chained := outcome.Tests, strings.Contains(outcome.Command, "&&"); {
	case len(outcome.Unread) > 0:
		reason.Next = outcome.Unread[0].Next
	case tests.Stopped && len(tests.Failed()) > 0:
		reason.Message = "It stops before all its tests have run, on the base commit too."
		reason.Next = "Mend the base branch, or have the runner go on after a failure."
	case len(tests.Results) > 0 && len(tests.Failed()) == 0 && !tests.Stopped:
		reason.Message, reason.Next = "It fails on the base commit, and its tests are not the cause.", "Mend the base branch, or "+split+"."
	case len(tests.Failed()) > 0 || outcome.Reports > 0:
		reason.Next = "Mend the base branch, or " + split + "."
	case chained:
		reason.Next = "Mend the base branch, or " + split + ", since `&&` stops at the first that fails. List the JUnit XML of its tests in `test_reports`."
	default:
		reason.Next = "Mend the base branch. If the check runs tests, have it write JUnit XML and list that in `test_reports`."
	}
	return reason
}

func incompleteClone() work.Reason {
	return work.Reason{
		Code: "incomplete_clone", Message: "It found nothing wrong, but the clone lacks a submodule or an LFS file, and tests may skip themselves without it.",
	}
}

func notSetUp(failed workspace.Outcome) work.Reason {
	reason := work.Reason{
		Code:    "setup_not_repeated",
		Message: fmt.Sprintf("The change touches what `setup` depends on, and %s could not be run again without `setup_secrets`.", work.Code(failed.Command)),
		Next:    "Let `setup` run a second time, and do without its secrets where it needs nothing private.",
	}
	if obstacle, known := failed.Obstacle(); known {
		reason.Message = fmt.Sprintf("The change touches what `setup` depends on, and %s could not be run again. %s", work.Code(failed.Command), obstacle.Message)
		reason.Next = obstacle.Next
	}
	return reason
}
