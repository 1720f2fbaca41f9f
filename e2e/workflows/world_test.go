// Package workflows_test runs workflows through the built binary and the real Claude Code.
package workflows_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

var stepName = regexp.MustCompile(`one step, named (\S+), of a team's workflow`)

// stepOf names the step that a conversation is for. A built-in one goes by its stage.
func stepOf(c model.Conversation) string {
	if match := stepName.FindStringSubmatch(c.FirstPrompt); match != nil {
		return match[1]
	}
	return string(c.Stage)
}

func conversationsOf(w *rig.World, step string) (found []model.Conversation) {
	for _, stage := range []model.Stage{model.Requirements, model.Implement, model.Ask} {
		for _, c := range w.Model.Conversations(stage) {
			if stepOf(c) == step {
				found = append(found, c)
			}
		}
	}
	return found
}

func writes(text string) []model.Step {
	return []model.Step{rig.Reply(`{"summary": "In short.", "markdown": %q}`, text)}
}

func edits(command, summary string) []model.Step {
	return []model.Step{model.Bash(command), rig.Reply(
		`{"outcome": "done", "summary": %q, "commit_subject": "Not the title", "evidence": [], "keeps_behaviour": true}`, summary)}
}

// usually drafts, writes src/greeting.txt, and answers any ask with its step's name.
func usually(c model.Conversation) []model.Step {
	switch {
	case c.Stage == model.Requirements:
		return []model.Step{rig.Drafts("Greet the reader.")}
	case c.Stage == model.Ask:
		return writes("The document of " + stepOf(c) + ".")
	case stepOf(c) == "changelog":
		return edits("echo '- Greets.' > CHANGELOG.md", "Notes the greeting.")
	}
	return []model.Step{model.Bash("mkdir -p src && echo hello > src/greeting.txt"), rig.Implements("done", "Adds the greeting.")}
}

func awaitRequest(d *rig.Daemon, issue *github.Issue, step string) view.Approval {
	d.T.Helper()
	it := d.AwaitItem(work.Issue, issue.Number, "waiting at "+step, func(it view.Item) bool {
		return it.Step == step && it.Standing.State == work.StandNeedsDecision
	})
	return it.Approvals[0]
}

func approve(d *rig.Daemon, issue *github.Issue, step string) view.Approval {
	d.T.Helper()
	request := awaitRequest(d, issue, step)
	d.Run("approve", d.Ref(issue.Number))
	return request
}

func states(it view.ItemDetail) string {
	var all []string
	for _, step := range it.Steps {
		all = append(all, step.Name+":"+step.State)
	}
	return strings.Join(all, " ")
}

func pullOf(w *rig.World, it view.ItemDetail) github.PullState {
	w.T.Helper()
	for _, pull := range w.Repo.Pulls() {
		if pull.Number == *it.PRNumber {
			return pull.State()
		}
	}
	panic(fmt.Sprintf("item %d has no pull request", it.ID))
}

func fileOf(w *rig.World, it view.ItemDetail, name string) string {
	content, _ := w.Repo.File(pullOf(w, it).Head, name)
	return strings.TrimSpace(content)
}
