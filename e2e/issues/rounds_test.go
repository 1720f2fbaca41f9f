package issues_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

// Three rounds fail a check. The second continues the conversation, which has grown too long for the third, and is lost before the fourth.
func TestARoundContinuesTheConversationOrGetsTheTaskAndTheEarlierSummary(t *testing.T) {
	t.Parallel()
	const second, third = "Adds a file of type Vec<u8>.", "Adds a third line."
	gate := rig.NewGate(t)
	w := rig.New(t, rig.Options{
		Repo: withSettings(fmt.Sprintf("checks: ['test ! -e wrong.txt || { echo it is wrong; grep -q 3 wrong.txt && curl -fsS %s; false; }']", gate.URL)),
		Script: rig.Implementing(func(c model.Conversation) []model.Step {
			switch {
			case strings.Contains(c.FirstPrompt, third):
				return []model.Step{model.Bash("mv wrong.txt right.txt"), rig.Implements("done", "Adds the right file.")}
			case strings.Contains(c.FirstPrompt, second):
				return []model.Step{model.Bash("echo 3 >> wrong.txt"), rig.Implements("done", third)}
			case c.Run == 1:
				return []model.Step{model.Write("wrong.txt", "1\n").Costs(1), rig.Implements("done", "Adds a file.").Costs(1)}
			case c.Run == 2:
				return []model.Step{model.Bash("echo 2 >> wrong.txt").Costs(0.25), rig.Implements("done", second).Costs(0.25)}
			}
			return []model.Step{model.PromptTooLong()}
		}),
	})
	w.Config.Sandbox.AllowHosts, w.Config.Implement.MaxRounds = []string{gate.Host}, 4
	d, issue := w.Serve(), w.Label("Greet", "")
	d.Approve(issue.Number)
	gate.AwaitVisitor()
	kept := rig.Must(filepath.Glob(filepath.Join(d.StateDir, "*", "item-*", "claude", "projects")))
	rig.Equal(t, "folders of conversations on the disk", len(kept), 1)
	rig.Equal(t, "deleting it", os.RemoveAll(kept[0]), nil)
	gate.Open()
	it := d.Await(issue.Number, work.PROpen)

	all, requests := w.Model.Conversations(model.Implement), w.Model.Requests()
	continued := requests[slices.IndexFunc(requests, func(c model.Conversation) bool { return c.Run == 2 })]
	rig.Equal(t, "conversations", len(all), 3)
	rig.Equal(t, "the second round's conversation", continued.ID, all[0].ID)
	nonce := regexp.MustCompile(`(?m)^<<<DATA-\w+$`).FindString(continued.Prompt)
	rig.Contains(t, "the second prompt", continued.Prompt, "it is wrong", "Text between a line `"+nonce+"`")
	rig.Lacks(t, "the second prompt", continued.Prompt, "Title: Greet", rig.Criterion)
	rig.Equal(t, "the first two rounds' costs", fmt.Sprintf("%.2f %.2f", it.Runs[1].CostUSD, it.Runs[2].CostUSD), "2.00 0.50")
	rig.Equal(t, "the item pays what was served", math.Abs(it.CostUSD-w.Model.USD()) < 1e-5, true)

	rig.Contains(t, "after one that was too long", all[1].FirstPrompt, "Title: Greet", rig.Criterion, second, "This check failed")
	rig.Contains(t, "after one that is not on this host", all[2].FirstPrompt, "Title: Greet", rig.Criterion, third, "This check failed")
}
