package issues_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

// The whole job as a user meets it: the private database, the real Claude Code,
// a rejection, a round of failed checks and a kill -9 in the middle of a run.
func TestFromLabelToPullRequest(t *testing.T) {
	t.Parallel()
	const reason, note, complaint = "Say it in a file, not on stdout", "Keep it lower case", "greeting.txt says goodbye"
	w := rig.New(t, rig.Options{
		PrivateDatabase: true,
		Repo: github.RepoOptions{DefaultBranch: "trunk", Files: github.Files{
			"CLAUDE.md":                        "End every file with a newline.",
			".factory.yaml":                    "setup: [touch built.tmp]\nchecks: [sh check.sh]\n",
			"check.sh":                         `test -f built.tmp && ! sed 's/^/greeting.txt says /' greeting.txt 2>/dev/null | grep goodbye`,
			".github/pull_request_template.md": "## What\n\n<!-- Say what changed. -->\n\n## Risk\n",
		}},
		Script: func(c model.Conversation) []model.Step {
			switch {
			case c.Stage == model.Requirements && strings.Contains(c.Prompt, reason):
				return []model.Step{rig.Drafts("Greet in a file.")}
			case c.Stage == model.Requirements:
				return []model.Step{model.Read("check.sh"), model.Bash("echo tried it | tee scratch.txt"), rig.Drafts("Greet on stdout.")}
			case strings.Contains(c.Prompt, complaint):
				return []model.Step{model.Edit("greeting.txt", "goodbye", "hello"), rig.Implements("done", "Adds the greeting.")}
			case c.Resumed:
				return []model.Step{rig.Implements("done", "Adds a farewell.")}
			default:
				return []model.Step{model.Bash("echo goodbye > greeting.txt"), model.Wait(nil)}
			}
		},
	})
	d := w.Serve()
	issue := w.Label("Greet the reader", "We should say hello.")
	ref := w.Ref(issue.Number)

	first := d.AwaitDraft(issue.Number, 1)
	rig.Equal(t, "labels left", len(issue.State().Labels), 0)
	rig.Equal(t, "assignees", fmt.Sprint(issue.State().Assignees), "[factory-bot]")
	w.AwaitMessage(ref, "claimed")
	w.AwaitMessage(ref, "Greet on stdout.", "Is English enough?", "factory approve")
	rig.Contains(t, "show", d.Run("show", issue.URL()), "Greet on stdout.", rig.Criterion, "factory approve")
	rig.Contains(t, "logs", d.Run("logs", ref), "Read", "check.sh")
	rig.Equal(t, "comments before approval", len(issue.Comments()), 0)

	d.Run("reject", ref, "--reason", reason)
	d.AwaitDraft(issue.Number, 2)
	d.Run("approve", ref, "--note", note)
	w.AwaitHeldAgent()
	d.AwaitSavedConversation()
	testkit.Eventually(t, "the usage to be stored", func() bool { return math.Abs(d.Item(first.ID).CostUSD-w.Model.USD()) <= 1e-5 })
	d.Kill()
	testkit.Eventually(t, "the agent to die with the daemon", func() bool { return w.Model.Waiting() == 0 })
	d.Start()
	it := d.Await(issue.Number, work.PROpen)

	drafts, edits := w.Model.Conversations(model.Requirements), w.Model.Conversations(model.Implement)
	if len(drafts) != 2 || len(edits) != 1 || len(w.Repo.Pulls()) != 1 || len(issue.Comments()) != 1 {
		t.Fatalf("%d drafts, %d editing conversations, %d pull requests and %d comments; want 2, 1, 1 and 1",
			len(drafts), len(edits), len(w.Repo.Pulls()), len(issue.Comments()))
	}
	rig.Contains(t, "the second prompt", drafts[1].Prompt, "We should say hello.", "Greet on stdout.", "End every file with a newline.")
	rig.Contains(t, "the drafter's shell", drafts[0].Results[1].Text, "tried it")
	_, kept := w.Repo.File(w.Repo.Pulls()[0].State().Head, "scratch.txt")
	rig.Equal(t, "the drafter's file is committed", kept, false)
	rig.Contains(t, "the implementer's prompt", edits[0].FirstPrompt, "Greet in a file.", note, "## Risk", "End every file with a newline.")
	rig.Contains(t, "the comment", issue.Comments()[0].Body, "Greet in a file.", note, fmt.Sprintf("<!-- factory:issue-approved-2:%d -->", first.ID))

	pull := w.Repo.Pulls()[0].State()
	rig.Equal(t, "branch", pull.Head, fmt.Sprintf("factory/issue-%d-wi-%d", issue.Number, it.ID))
	rig.Equal(t, "base", pull.Base, "trunk")
	rig.Equal(t, "title", pull.Title, "Add a greeting")
	rig.Contains(t, "the description", pull.Body,
		"Closes #1", "## What\n\nAdds the greeting.", "## Risk", "- "+rig.Criterion, "The check reads the file.", "`sh check.sh` passed")
	greeting, _ := w.Repo.File(pull.Head, "greeting.txt")
	rig.Equal(t, "greeting.txt", greeting, "hello\n")
	_, committed := w.Repo.File(pull.Head, "built.tmp")
	rig.Equal(t, "setup's product is committed", committed, false)
	rig.Equal(t, "commits", len(w.Repo.Log("trunk.."+pull.Head)), 1)
	rig.Contains(t, "diff", d.Run("diff", ref), "+hello")
	w.AwaitMessage(ref, "has a pull request")

	var outcomes []string
	for _, run := range it.Runs {
		outcomes = append(outcomes, run.Outcome)
		if run.CostUSD <= 0 || run.OutputTokens == 0 || run.Version == "" || run.Model == "" {
			t.Errorf("a run is not accounted for: %+v", run)
		}
	}
	rig.Equal(t, "runs", fmt.Sprint(outcomes), "[done done lost done done]")
	if difference := it.CostUSD - w.Model.USD(); difference < -1e-5 || difference > 1e-5 {
		t.Errorf("the item was charged $%f, but the model served $%f", it.CostUSD, w.Model.USD())
	}
}
