package work

// Cause is why factory starts an item on a pull request by itself.
type Cause string

// The causes. The first two call for a review, and the others for a fix.
const (
	OwnPush    Cause = "own_push"
	NewCommits Cause = "new_commits"
	Feedback   Cause = "feedback"
	FailedCI   Cause = "ci"
	Conflict   Cause = "conflict"
)

// Kind is the kind of item that the cause calls for.
func (c Cause) Kind() Kind {
	if c == OwnPush || c == NewCommits {
		return PRReview
	}
	return PRFix
}
