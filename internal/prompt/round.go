package prompt

import (
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// Round is where the change loop stands.
type Round struct {
	Base    string // the commit that the change builds on
	Started bool   // the tree already holds earlier work
	Summary Text   // of that work, by its author
	Adding  bool   // a step adds to that work, whose description stays
	Shell   bool

	Checks  []Check // as they fare before the change
	LeftOut Text    // submodules and LFS files

	// What was wrong with the earlier work.
	Feedback    Text // from the inspection or a person
	Failures    []Failure
	Differences []Failure // of checks that fail on the base too
	Notes       Text      // about test reports
	Ignored     Text      // files that were not committed
	Unproven    Text      // test files that pass without the rest of the change
}

// Check is a command, and how it fares on the base.
type Check struct {
	Command      Text
	FailingTests Text
	Obstacle     Text // why factory cannot judge it
}

// Failure is a command that failed.
type Failure struct {
	Command, Ending Text
	Setup           bool
	Tests, Gone     Text
	Output          Text
	Difference      Text
}

// nameLines is a list with one name a line.
func nameLines(names work.Names) Text {
	text := strings.Join(names.First, "\n")
	if more := names.More(); more > 0 {
		text += "\n[and " + work.Count(more, "other", "others") + "]"
	}
	return Text(text)
}

func messages(reasons []work.Reason) Text {
	var all []string
	for _, reason := range reasons {
		all = append(all, reason.Message)
	}
	return Text(strings.Join(all, "\n"))
}

// SetBaseline tells the agent what is already red, cannot run or is missing.
func (r *Round) SetBaseline(baseline work.Verdict) {
	r.LeftOut = messages(baseline.LeftOut)
	for _, check := range baseline.Checks {
		told := Check{Command: Text(check.Command)}
		if check.Result == work.CheckFailed {
			told.FailingTests = nameLines(check.Failure.Tests)
		} else if check.Failure != nil { // a check that passes in an incomplete clone is still expected to pass
			told.Obstacle = Text(check.Obstacle.Message)
		}
		r.Checks = append(r.Checks, told)
	}
}

// SetVerdict tells the agent what a verdict held against its work.
// doubted names the checks that have not failed, and yet may hide a fault.
func (r *Round) SetVerdict(verdict work.Verdict, doubted []string, ignored work.Names) {
	if verdict.Setup != nil {
		r.Failures = append(r.Failures, failureOf(work.CheckVerdict{Failure: verdict.Setup}))
		r.Failures[0].Setup = true
	}
	for _, check := range verdict.Checks {
		if check.Result == work.CheckFailed {
			r.Failures = append(r.Failures, failureOf(check))
		} else if slices.Contains(doubted, check.Command) || verdict.Result == work.CheckFailed && check.Difference != "" {
			r.Differences = append(r.Differences, failureOf(check))
		}
	}
	if len(r.Failures)+len(r.Differences) > 0 {
		r.Ignored, r.Notes = nameLines(ignored), messages(verdict.Notes)
	} else if len(doubted) > 0 {
		r.Unproven = nameLines(verdict.Proof.Files)
	}
}

func failureOf(check work.CheckVerdict) Failure {
	f := check.Failure
	return Failure{
		Command: Text(f.Command), Ending: Text(f.Ending()), Tests: nameLines(f.Tests), Gone: nameLines(check.Gone),
		Output: Text(f.Output), Difference: Text(check.Difference),
	}
}
