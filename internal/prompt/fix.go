package prompt

import "github.com/atelier-works/factory/internal/work"

// Amendment is what every stage that changes an open pull request is told.
type Amendment struct {
	Project   Project
	Brief     Brief
	Round     Round
	MergeBase string
	Diff      Text // from MergeBase to the head
	Subjects  Text // of recent commits

	Dependency bool // the pull request is a bot's update of one
}

// Fix is the input of a fix.
type Fix struct {
	Amendment
	Feedback []Feedback
	Failures []FailedCheck // of CI, when a person asked for the fix
}

// Feedback is one thing that a reviewer said, with the thread around it.
type Feedback struct {
	ID       int64
	Place    Place
	Severity work.Severity // set for a finding of factory's own review
	Comments []Saying
}

// RepairCI is the input of a repair of failed checks.
type RepairCI struct {
	Amendment
	Failures []FailedCheck
}

// FailedCheck is a check of CI that failed.
type FailedCheck struct {
	Name    Text `json:"name"`
	Summary Text `json:"summary"`
	Log     Text `json:"log"` // its end; empty if there is none to read
	// Tests has a line for each test that the log names as failing.
	Tests Text `json:"tests,omitempty"`
	// Excerpt holds the failures' messages from all of a log that is longer than Log.
	Excerpt Text `json:"excerpt,omitempty"`
}

// RepairConflict is the input of a repair of a conflict.
type RepairConflict struct {
	Amendment
	Branch Text   // the base branch
	Base   string // its commit that is merged in
	Paths  []Text
}

// Render writes the prompt.
func (in Fix) Render() (string, error) {
	for _, piece := range in.Feedback {
		in.Brief = in.Brief.without(piece.Comments)
	}
	return render("fix.md", in)
}

// Render writes the prompt.
func (in RepairCI) Render() (string, error) { return render("repair_ci.md", in) }

// Render writes the prompt.
func (in RepairConflict) Render() (string, error) { return render("repair_conflict.md", in) }
