package words_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

var findsNothing = rig.Reply(`{"summary": "It does what it should.", "findings": [], "threads": []}`)

// fixes is a fix's reply that calls every piece fixed. more is further fields, each followed by a comma.
func fixes(c model.Conversation, more string) model.Step {
	return rig.Reply(`{%s "outcome": "done", "summary": "Mended.", "commit_subject": "Mend the greeting", "replies": %s}`,
		more, rig.ForEachComment(c, `"decision": "fixed", "body": "Done."`))
}

// decide answers the request that an item waits for.
func decide(d *rig.Daemon, it view.ItemDetail, command, flag, words string) {
	d.T.Helper()
	for _, request := range it.Approvals {
		if request.Status == work.RequestPending {
			d.Run(command, strconv.FormatInt(request.ID, 10), flag, words)
			return
		}
	}
	d.T.Fatalf("item %d waits for no decision", it.ID)
}

// awaitReview waits for a pull request's nth review, and for the watcher to have seen it.
func awaitReview(d *rig.Daemon, pull *github.Pull, nth int) {
	d.T.Helper()
	d.AwaitCycle(work.PRReview, pull.Number, nth, work.Reviewed)
	d.AwaitCount(fmt.Sprintf("pull_requests WHERE number = %d AND confirmed", pull.Number), 1)
}

// lastPrompt is that of the newest conversation in a stage.
func lastPrompt(w *rig.World, stage model.Stage) (text string) {
	for _, c := range w.Model.Conversations() {
		if c.Stage == stage {
			text = c.Prompt
		}
	}
	return text
}
