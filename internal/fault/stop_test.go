package fault_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/atelier-works/factory/internal/fault"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/work"
)

func TestEachRefusalIsANamedStop(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		refusal    error
		code       string
		retry      work.Retry
		afterTries bool
	}{
		{github.ErrLocked, "conversation_locked", work.AtStep, false},
		{github.ErrReviewPending, "review_pending", work.AtStep, false},
		{github.ErrCommitGone, "head_rewritten", work.Afresh, false},
		{&github.InvalidError{Messages: []string{"Something that nobody has seen"}}, "request_refused", work.AtStep, true},
		{&github.ForbiddenError{Message: "Refused"}, "permission_missing", work.AtStep, false},
		{gitwt.ErrSecret, "push_protection", work.Afresh, false},
		{gitwt.ErrPrivateEmail, "email_private", work.Afresh, false},
		{gitwt.ErrRules, "push_refused", work.AtStep, false},
		{&gitwt.WorkflowError{}, "workflow_permission", work.AtStep, true},
		{&gitwt.WorkflowError{File: "ci.yml"}, "workflow_permission", work.AtStep, false},
	} {
		err := new(fault.Classifier).Classify(t.Context(), &flow.Run{}, fmt.Errorf("write: %w", c.refusal))
		stop, ok := errors.AsType[*work.Stop](err)
		if !ok || stop.Status != work.NeedsHuman || stop.Reason.Code != c.code || stop.Retry != c.retry || stop.AfterTries != c.afterTries {
			t.Errorf("got %#v, want %+v", err, c)
		}
	}
}
