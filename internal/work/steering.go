package work

import "fmt"

// HowToBeHeard says what brings an agent to a message for an item on which nothing is at work.
func HowToBeHeard(it Item, pull PullFacts) string {
	hasPull := it.Kind == PRFix || it.Kind == PRReview || it.PRNumber != 0
	switch {
	case pull.ended():
		return fmt.Sprintf("The pull request is %s, so `/factory fix` cannot take it up; open an issue for it.", pull.State)
	case pull.PausedBy != "":
		return "To have it done, comment `/factory resume` and then `/factory fix TEXT` on the pull request."
	case it.Status.Stopped():
		return fmt.Sprintf("An agent gets it after `/factory retry` or `factory retry %d`.", it.ID)
	case hasPull:
		return "To have it done, comment `/factory fix TEXT` on the pull request."
	}
	return "An agent gets it if the issue is labelled again."
}
