package agent

import (
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// underStrain corrects the result of a run that met a limit or a shortage of the host. cause is
// the error of its start or of a full disk, if there was one, and the error returned is to be waited out.
func underStrain(result harness.Result, cause error, access harness.Access) (harness.Result, error) {
	cutShort := needsRoom(result.Outcome, access)
	if excess := result.Strain.Exceeded; excess != nil && cutShort {
		result.Outcome, result.Output, result.Message = harness.OverLimit, nil, excess.Reason("The run").Message
		if excess.Resource == work.Disk {
			result.Message += " The large files that it wrote were deleted."
		}
		return result, nil
	}
	if result.Strain.Starved != nil {
		cause = result.Strain.Starved
	}
	if cause == nil || !cutShort {
		return result, nil
	}
	if work.ShortageIn(cause) != nil {
		result.Outcome, result.Output, result.Message = harness.Interrupted, nil, work.Sentence(cause.Error())
	}
	return result, cause
}

// overLimit is the stop for a run that met a limit. The agent is told of it, and tries again first.
func overLimit(agent work.Agent, result harness.Result) *work.Stop {
	reason := result.Strain.Exceeded.Reason(agent.Title() + "'s run")
	stop := work.NewStop(work.NeedsHuman, work.AtStep, reason.Code, reason.Message,
		reason.Next+" `factory logs {id}` shows what it ran, and `factory retry {id}` goes on from there.")
	stop.AfterTries = true
	return stop
}

// warned tells the agent which limit its last run on a task met, or why its reply was of no use.
func warned(last db.LastAgentRunRow, text string) string {
	switch harness.Outcome(last.Outcome) {
	case harness.OverLimit:
		return prompt.AfterLimit(last.Message, text)
	case harness.NoOutput:
		return prompt.AfterUnusable(last.Message, text)
	}
	return text
}
