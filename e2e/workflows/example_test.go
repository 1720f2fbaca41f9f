package workflows_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

const careful = `
workflows:
  careful:
    label: factory:careful
    model: opus
    steps:
      - requirements
      - {name: design, ask: "Design the change. Name the alternatives.", approve: true}
      - implement
      - {name: changelog, edit: "Add an entry to CHANGELOG.md.", when_changed: ["src/**"]}
      - parallel:
          - {name: e2e, run: make e2e, retry: 2, timeout: 20m, on_failure: mend}
          - {name: threats, ask: "What could an attacker do with this change?", post: true}
      - publish
`

// killAroundWrites holds each write until the daemon has been killed: once before GitHub takes it, and once after.
func killAroundWrites(server *github.Server) (held chan chan struct{}) {
	held = make(chan chan struct{}, 1)
	var mu sync.Mutex
	seen := map[string]int{}
	server.Intercept(func(r github.Request) *github.Fault {
		if !r.Write {
			return nil
		}
		mu.Lock()
		defer mu.Unlock()
		// Assigning is repeated until GitHub answers, since that does no harm.
		if seen[r.Route]++; seen[r.Route] > 2 && strings.HasSuffix(r.Route, "/assignees") {
			return nil
		}
		return &github.Fault{Drop: true, Apply: seen[r.Route]%2 == 0, After: func() {
			killed := make(chan struct{})
			held <- killed
			<-killed
		}}
	})
	return held
}

func TestKilledAtEveryStepAndWrite(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{
		Repo: github.RepoOptions{Files: github.Files{
			".factory.yaml": "checks: [test -f Makefile]", "Makefile": "e2e:\n\t@grep -q world src/greeting.txt || { echo no world; exit 1; }\n",
		}},
		Script: func(c model.Conversation) []model.Step {
			if stepOf(c) == "e2e" {
				return edits("echo hello world > src/greeting.txt", "Greets the world.")
			}
			return usually(c)
		},
	})
	w.Config.Workflows = rig.Must(config.Parse("careful.yaml", []byte(careful))).Workflows
	held, d := killAroundWrites(w.GitHub), w.Serve()
	issue := w.Repo.OpenIssue(w.Maintainer, "Greet the reader", "Say hello.", "factory:careful")

	var it view.Item
	kills := 0
	killedAt, decided := map[string]bool{}, map[int64]bool{}
	advance := func() (moved bool) {
		killed := make(chan struct{})
		select {
		case killed = <-held:
		default:
			w.SkipSettling()
			items := d.Items(work.Issue, issue.Number)
			if len(items) == 0 || !items[0].Status.Active() {
				return len(items) > 0
			}
			if it = items[0]; it.Standing.State == work.StandNeedsDecision {
				if request := d.Item(it.ID).Approvals[0]; !decided[request.ID] {
					decided[request.ID] = true
					d.Run("approve", w.Ref(issue.Number))
				}
			}
			if it.Step == "" || killedAt[it.Step] {
				return false
			}
			killedAt[it.Step], w.Config.Workflows = true, nil // the item has its steps by now
		}
		d.KillAndBury()
		close(killed)
		kills++
		d.Start()
		return true
	}
	for len(d.Items(work.Issue, issue.Number)) == 0 || d.Items(work.Issue, issue.Number)[0].Status.Active() {
		testkit.Eventually(t, "the next step or write after "+it.Step, advance)
	}
	done := d.Await(issue.Number, work.PROpen)
	t.Logf("killed %d times, at the steps %v", kills, killedAt)

	rig.Equal(t, "the steps", states(done), "requirements:done design:done implement:done changelog:done e2e:done threats:done publish:done")
	rig.Equal(t, "what is on GitHub", fmt.Sprint(len(issue.Comments()), len(w.Repo.Pulls()), len(w.Repo.Branches())), "2 1 2")
	rig.Equal(t, "requests", len(done.Approvals), 2)
	rig.Equal(t, "runs that were answered", strings.Count(rig.Outcomes(done), "done"), 6)
	rig.Contains(t, "the post", issue.Comments()[1].Body, "The document of threats.")
	rig.Equal(t, "the files", fileOf(w, done, "src/greeting.txt")+" "+fileOf(w, done, "CHANGELOG.md"), "hello world - Greets.")
	pull := pullOf(w, done)
	rig.Equal(t, "the title", pull.Title, "Add a greeting")
	rig.Equal(t, "commits", len(w.Repo.Log(pull.Base+".."+pull.Head)), 1)
	rig.Contains(t, "the description", pull.Body, "Adds the greeting.", "**changelog:** Notes the greeting.", "**e2e:** `make e2e` succeeded.", "**design:** Approved by")
	rig.Contains(t, "the implementer's prompt", conversationsOf(w, "implement")[0].FirstPrompt, "The document of design.", "A maintainer approved it")
	rig.Contains(t, "the mender's prompt", conversationsOf(w, "e2e")[0].FirstPrompt, "no world")
	rig.Contains(t, "the reader's prompt", conversationsOf(w, "threats")[0].FirstPrompt, "+- Greets.")
	rig.Contains(t, "the implementer's model", conversationsOf(w, "implement")[0].Model, "opus")
	failures := w.Count("check_results WHERE purpose = 'step' AND NOT passed")
	rig.Equal(t, "the command had its three tries", failures >= 3, true)
}
