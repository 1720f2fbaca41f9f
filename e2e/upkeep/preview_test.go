package upkeep_test

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/daemon"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestPreviewWritesNothingAndLeavesADaemonAlone(t *testing.T) {
	t.Parallel()
	const instruction = "Always mention the changelog."
	w := rig.New(t, rig.Options{
		Repo: github.RepoOptions{Files: github.Files{"README.md": "An app.\n", ".factory.yaml": "heavy_model: haiku\n"}},
		Script: func(c model.Conversation) []model.Step {
			switch {
			case strings.Contains(c.Prompt, "No credit left"):
				return []model.Step{model.Fail(http.StatusUnauthorized)}
			case c.Stage == model.Review:
				return []model.Step{model.Output(json.RawMessage(`{"summary": "It misspells a word.", "threads": [], "findings": [
					{"path": "greeting.txt", "line": 1, "end_line": 1, "severity": "must", "message": "Write hello.", "suggestion": ""}]}`))}
			}
			return []model.Step{model.Read("README.md"), rig.Drafts("Greet the reader.").Costs(0.5)}
		},
	})
	temp := testkit.Dir(t)
	w.Env["TMPDIR"] = temp
	issue := w.Repo.OpenIssue(w.Maintainer, "Greet the reader", "Say hello.")
	w.Repo.Commit(w.Maintainer, "greet", "Greet", github.Files{"greeting.txt": "helo\n"})
	pull := w.Repo.OpenPull(w.Maintainer, github.PullOptions{Title: "Greet", Head: "greet"})
	d := w.NewDaemon()
	var overrides config.RepoOverrides
	if err := json.Unmarshal([]byte(`{"instructions": "`+instruction+`"}`), &overrides); err != nil {
		t.Fatal(err)
	}
	w.Config.PerRepo[rig.RepoName] = overrides
	d.WriteConfig()

	draft := d.Try("preview", issue.URL())
	rig.Equal(t, "exit code with "+draft.Stderr, draft.Code, 0)
	rig.Contains(t, "the draft", draft.Stdout, "Greet the reader.", rig.Criterion)
	rig.Contains(t, "the progress", draft.Stderr, "Read", "README.md", "This preview cost $0.5")
	rig.Contains(t, "the prompt", w.Model.Conversations(model.Requirements)[0].Prompt, instruction)
	rig.Contains(t, "the draft's model", w.Model.Conversations(model.Requirements)[0].Model, "haiku")
	_, err := os.Stat(d.StateDir)
	rig.Equal(t, "the state directory is absent", os.IsNotExist(err), true)

	d.Start()
	w.Config.Console.Listen = strings.TrimPrefix(d.API.URL, "http://")
	d.WriteConfig()
	var review daemon.Previewed
	if err := json.Unmarshal([]byte(d.Run("preview", w.Ref(pull.Number), "--json")), &review); err != nil {
		t.Fatal(err)
	}
	rig.Contains(t, "the review's model", w.Model.Conversations(model.Review)[0].Model, "haiku")
	rig.Equal(t, "kind", review.Kind, work.PRReview)
	rig.Contains(t, "the review", review.Markdown, "It misspells a word.", "greeting.txt", "Write hello.")

	refused := d.Try("preview", w.Ref(w.Repo.OpenIssue(w.Maintainer, "No credit left", "").Number))
	rig.Equal(t, "exit code when Claude refuses", refused.Code, 1)
	rig.Contains(t, "the error", refused.Stderr, "stopped", "credential")
	rig.Equal(t, "exit code for a bad ref", d.Try("preview", "twelve").Code, 2)

	rig.Equal(t, "writes to GitHub", len(w.GitHub.Writes()), 0)
	rig.Equal(t, "messages in Discord", len(w.Messages()), 0)
	rig.Equal(t, "the daemon's items", len(rig.Get[view.Items](d, "/items").Items), 0)
	rig.Equal(t, "temporary files left", len(rig.Must(os.ReadDir(temp))), 0)
}
