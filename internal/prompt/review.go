package prompt

// Review is the input of one part of a review.
type Review struct {
	Project Project
	Pull    Issue
	Note    Text // from the person who retried the item

	// Requirements are set for factory's own pull requests.
	Requirements Text
	ApprovalNote Text

	Verdict  Text // what the checks said of the head, if factory made it
	Weakened Text // where the diff deletes or skips a test, or silences a linter

	Part, Parts int  // Part counts from 1. The first also judges the change as a whole
	Later       bool // the diff holds only what the last review did not see
	Files       Text // all files of the pull request
	Skipped     Text // those that no part reads
	Diff        Text
	Threads     []ReviewThread
}

// ReviewThread is an earlier finding or a conversation on some lines.
type ReviewThread struct {
	CommentID int64
	Open      bool // a finding of factory's that awaits a verdict
	Resolved  bool
	Place     Text
	Comments  []Comment
}

// Render writes the prompt.
func (in Review) Render() (string, error) { return render("review.md", in) }
