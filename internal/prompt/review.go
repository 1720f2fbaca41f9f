package prompt

// Review is the input of one part of a review.
type Review struct {
	Project Project
	Brief   Brief
	Shell   bool

	Verdict  Text // what the checks said of the head, if factory made it
	Weakened Text // where the diff deletes or skips a test, or silences a linter

	Dependency bool // the pull request is a bot's update of one
	Lockfiles  Text // what it changes in them

	Part, Parts int    // Part counts from 1. The first also judges the change as a whole
	Later       bool   // the diff holds only what the last review did not see
	Base        string // the commit that the pull request branches from
	Files       Text   // all files of the pull request
	Skipped     Text   // those that no part reads
	Diff        Text
	Threads     []ReviewThread
}

// ReviewThread is an earlier finding, with the replies to it.
type ReviewThread struct {
	CommentID int64
	Open      bool // a finding of factory's that awaits a verdict
	Resolved  bool
	Place     Place
	Comments  []Saying
}

// Render writes the prompt.
func (in Review) Render() (string, error) {
	for _, thread := range in.Threads {
		in.Brief = in.Brief.without(thread.Comments)
	}
	return render("review.md", in)
}
