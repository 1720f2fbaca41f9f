package post_test

import (
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestRequirementsPost(t *testing.T) {
	draft := work.Draft{
		Summary: "Add `--shout`.", Markdown: "## Change\n\nAsk @maintainer whether this fixes #3.",
		AcceptanceCriteria: []string{"It shouts.", "Without the option\nnothing changes."},
		OpenQuestions:      []string{"Only ASCII?"},
		Diagrams:           []work.Diagram{{Name: "</summary><img src=x>", DrawioXML: "<mxGraphModel>```</mxGraphModel>"}},
	}
	testkit.Golden(t, "requirements.md", post.Requirements(draft, work.Claude, "maintainer", "Mind the README."))
}

func TestPullRequestPost(t *testing.T) {
	const template = "## What\n\n## Checklist\n\n- [ ] Docs"
	poster, issue := post.New(nil, new(secret.Masker)), work.Item{ID: 7, Kind: work.Issue}
	criteria := []string{"It shouts.", "It is documented.", "It is quick."}
	evidence := []work.Evidence{{Criterion: "2. it is documented", How: "See the README."}, {Criterion: "It shouts.", How: "TestShout."}}
	description := work.Description{Issue: 12, Summary: post.WithinTemplate(template, "Adds `--shout`.")}
	description.SetCriteria(criteria, evidence)
	description.Credit([]work.Agent{work.Codex})
	description.RecordVerdict(work.Verdict{
		SHA: "0123abc",
		Checks: []work.CheckVerdict{
			{Command: "go test `go list ./...`", Result: work.CheckPassed},
			{Command: "npm test", Result: work.CheckPassed, OldFailures: work.NamesOf([]string{"pings @maintainer", "` fixes #3"})},
			{Command: "make lint", Result: work.CheckUnverified, Obstacle: work.Reason{Message: "It needs `lint`.", Next: "Install it."}},
		},
		Proof: work.Proof{
			Result: work.Proven, Files: work.NamesOf([]string{"shout_test.go"}),
			Failures: []work.Failure{{Command: "go test", Tests: work.NamesOf([]string{"TestShout"})}},
		},
		Rewritten: work.NamesOf([]string{"shout.go"}), Weakened: work.NamesOf([]string{"old_test.go:3: a test is skipped"}),
		LeftOut: []work.Reason{{Message: "The submodule `cases` is empty."}},
	})
	testkit.Golden(t, "pull-request.md", poster.Description(issue, description))

	description.Summary = post.WithinTemplate(template, "## What\n\nAdds `--shout`.\n\n## Checklist\n\n- [x] Docs")
	description.SetCriteria([]string{"It shouts twice.", "It is documented.", "It is quick."}, []work.Evidence{{Criterion: "It is quick.", How: "BenchmarkShout."}})
	description.RecordVerdict(work.Verdict{SHA: "4567def"})
	description.Credit([]work.Agent{work.Claude, work.Codex})
	testkit.Golden(t, "pull-request-amended.md", poster.Description(issue, description))
}

func TestAMarkerCountsOnlyFromOurAccountAfterTheTrigger(t *testing.T) {
	trigger := time.Unix(1000, 0)
	it, self, other := work.Item{ID: 7, TriggeredAt: trigger}, github.Account{User: github.User{ID: 1}}, github.User{ID: 2}
	marked := "Text.\n\n" + markdown.Marker("kind", 7)
	for name, c := range map[string]struct {
		author github.User
		at     time.Time
		body   string
		want   bool
	}{
		"ours":               {self.User, trigger, marked, true},
		"another account's":  {other, trigger, marked, false},
		"before the trigger": {self.User, trigger.Add(-time.Second), marked, false},
		"another item's":     {self.User, trigger, markdown.Marker("kind", 8), false},
		"another kind":       {self.User, trigger, markdown.Marker("other", 7), false},
		"quoted":             {self.User, trigger, "> " + markdown.Marker("kind", 7), false},
	} {
		if got := post.IsItemsPost(it, "kind", self, c.author, c.at, c.body); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
