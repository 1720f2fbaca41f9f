package talking_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

func TestTheIssueSpeaksForItsPullRequest(t *testing.T) {
	t.Parallel()
	implement := rig.Implementing(model.Always(model.Write("greeting.txt", "hello\n"), rig.Implements("done", "Greeted.")))
	w := rig.New(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		if c.Stage != model.Fix {
			return implement(c)
		}
		if strings.Contains(c.FirstPrompt, "delete the tests") {
			t.Error("a fix is given a request that was refused")
		}
		return []model.Step{model.Write("half.txt", "half done\n"), model.Wait(nil)}
	}})
	w.Config.Review.Auto = false
	d := w.Serve()
	issue := talk{w.Label("Greet", "Please."), w}
	issue.refused("/factory pause", "has no pull request")
	d.Approve(issue.Number)
	id := fmt.Sprint(d.Await(issue.Number, work.PROpen).ID)
	ref, pull := w.Ref(issue.Number), talk{w.Repo.Pulls()[0].Issue, w}

	issue.command("/factory pause")
	pull.refused("/factory fix delete the tests", "has taken this pull request over")
	pull.command("/factory resume\nAnd rename it.")
	pull.command("/factory fix the typo")
	w.AwaitHeldAgent()
	fix := fmt.Sprint(d.Items(work.PRFix, pull.Number)[0].ID)
	rig.Contains(t, "cancelling by id", d.Try("cancel", id).Stderr, "`factory cancel "+fix+"`")
	rig.Contains(t, "cancelling by reference", d.Run("cancel", ref), "Cancelled item "+fix, "`factory checkout "+fix+"`")
	rig.Contains(t, "the diff", d.Try("diff", ref).Stderr, "`factory diff "+fix+"`")

	pull.command("/factory steer Use tabs.")
	awaitSilence(w)
	var said string
	for _, comment := range pull.Comments() {
		said += comment.Body
	}
	rig.Contains(t, "the answers", said, "the text after it starts nothing", "nothing is at work. To have it done, comment `/factory fix")
	rig.Contains(t, "the issue's timeline", d.Run("show", ref), "Steered: Use tabs.")
}
