package work

import "fmt"

// HowToBeHeard tells the sender of a steering message how to start an agent that will read it, when none is at work.
func HowToBeHeard(it Item, pull PullFacts) string {
	switch {
	case pull.ended():
		return fmt.Sprintf("The pull request is %s, so `/factory fix` cannot take it up; open an issue for it.", pull.State)
	case pull.PausedBy != "":
		return "To have it done, comment `/factory resume` and then `/factory fix TEXT` on the pull request."
	case it.Status.Stopped():
		return fmt.Sprintf("An agent gets it after `/factory retry` or `factory retry %d`.", it.ID)
	case it.Kind.OnPull(), it.PRNumber != 0:
		return "To have it done, comment `/factory fix TEXT` on the pull request."
	}
	return "An agent gets it if the issue is labelled again."
}
