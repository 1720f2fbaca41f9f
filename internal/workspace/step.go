package workspace

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/work"
)

// Ran is how the command of a workflow's step ended.
type Ran struct {
	Output  string `json:"output"`            // the part that matters
	Failure string `json:"failure,omitempty"` // sentences, with the remedy if one is known
}

// RunStep runs the command of a workflow's step in a fresh tree of a commit. A zero timeout is that of a check.
func (s *Space) RunStep(ctx context.Context, sha, command string, timeout time.Duration) (Ran, error) {
	again, err := s.Prepare(ctx, Want{SHA: sha})
	if err != nil {
		return Ran{}, err
	}
	timeout = cmp.Or(timeout, s.checkTimeout())
	outcome, err := s.run(ctx, WorkflowStep, command, nil, timeout)
	ran := Ran{Output: outcome.Excerpt}
	switch obstacle, known := outcome.Obstacle(); {
	case err != nil || outcome.Passed():
		ran.Output = work.Shorten(ran.Output, 4000)
	case outcome.TimedOut:
		ran.Failure = fmt.Sprintf("%s was stopped after %s. If it needs longer, raise the step's `timeout`.", work.Code(command), config.Duration(timeout))
	case known:
		ran.Failure = strings.Join([]string{outcome.Failure().Sentence(), obstacle.Message, obstacle.Next}, " ")
	case again.Failed != nil:
		ran.Failure = outcome.Failure().Sentence() + " `setup` had failed on the change: " + again.Failed.Failure().Sentence()
	default:
		ran.Failure = outcome.Failure().Sentence()
	}
	return ran, err
}
