package console_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestASplitIsShownAndItsWaitingPartCanBeStarted(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: func(model.Conversation) []model.Step {
		return []model.Step{rig.Reply(`{"outcome": "split", "summary": "Too much.", "markdown": "Two things.",
			"acceptance_criteria": [], "diagrams": [], "open_questions": ["In which language?"],
			"parts": [{"title": "Greet <b>", "body": "Say **hello**."}, {"title": "Wave", "body": "", "after": [1]}]}`)}
	}})
	d := w.Serve()
	request := d.AwaitDraft(w.Label("Greet and wave", "").Number, 1).Approvals[0]
	me := operator(d)
	me.get(approvalPath(request)).is(http.StatusOK,
		`id="effect"`, "Greet <b>", "<strong>hello</strong>", "It starts after part 1.", "files its parts").lacks("starts the work", "Greet <b>")

	decision := approve(request)
	decision.Set("summary", "Too much.")
	decision.Set("markdown", "Two things.")
	decision.Set("answer", "In Welsh")
	me.post(approvalPath(request), decision)
	later := d.AwaitItem(work.Issue, 3, "blocked", func(it view.Item) bool { return it.Standing.Blocked() })
	rig.Contains(t, "the part", w.Repo.Issues()[2].State().Body, "In Welsh")
	me.get(itemPath(later.ID)).is(http.StatusOK, `id="retry"`, "to be closed")
	me.post(itemPath(later.ID)+"/retry", url.Values{})
	d.AwaitDraft(3, 1)
}
