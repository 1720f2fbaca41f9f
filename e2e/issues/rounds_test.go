package issues_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

const firstSummary = "Adds a file of type Vec<u8>."

// twoRounds is a world whose first round fails a check. Every later one takes the given steps.
func twoRounds(t *testing.T, check string, later model.Script) *rig.World {
	t.Helper()
	return rig.New(t, rig.Options{
		Repo: withSettings(fmt.Sprintf("checks: ['test ! -e wrong.txt || { %s; false; }']", check)),
		Script: rig.Implementing(func(c model.Conversation) []model.Step {
			if c.Resumed || strings.Contains(c.Prompt, "Why the earlier work came back") {
				return later(c)
			}
			return []model.Step{model.Write("wrong.txt", "x\n").Costs(1), rig.Implements("done", firstSummary).Costs(1)}
		}),
	})
}

var mendIt = []model.Step{model.Bash("mv wrong.txt right.txt").Costs(0.25), rig.Implements("done", "Adds the right file.").Costs(0.25)}

func TestALaterRoundContinuesTheConversationAndPaysOnlyForItself(t *testing.T) {
	t.Parallel()
	w := twoRounds(t, "echo it is wrong", model.Always(mendIt...))
	d, issue := w.Serve(), w.Label("Greet", "")
	d.Approve(issue.Number)
	it := d.Await(issue.Number, work.PROpen)

	rig.Equal(t, "conversations", len(w.Model.Conversations(model.Implement)), 1)
	second := w.Model.Runs(model.Implement)[1]
	nonce := regexp.MustCompile(`(?m)^<<<DATA-\w+$`).FindString(second.Prompt)
	rig.Contains(t, "the second prompt", second.Prompt, "it is wrong", "Text between a line `"+nonce+"`")
	rig.Lacks(t, "the second prompt", second.Prompt, "Title: Greet", rig.Criterion)
	rig.Equal(t, "the rounds' costs", fmt.Sprintf("%.2f %.2f", it.Runs[1].CostUSD, it.Runs[2].CostUSD), "2.00 0.50")
	rig.Equal(t, "the item pays what was served", math.Abs(it.CostUSD-w.Model.USD()) < 1e-5, true)
}

func TestARoundWithoutItsConversationGetsTheTaskAndTheEarlierSummary(t *testing.T) {
	t.Parallel()
	startsAfresh := func(t *testing.T, d *rig.Daemon, number int) {
		t.Helper()
		d.Await(number, work.PROpen)
		all := d.Model.Conversations(model.Implement)
		rig.Equal(t, "conversations", len(all), 2)
		rig.Contains(t, "the new conversation", all[1].FirstPrompt, "Title: Greet", rig.Criterion, firstSummary, "This check failed")
	}
	t.Run("it is not on this host", func(t *testing.T) {
		t.Parallel()
		gate := rig.NewGate(t)
		w := twoRounds(t, "curl -fsS "+gate.URL, model.Always(mendIt...))
		w.Config.Sandbox.AllowHosts = []string{gate.Host}
		d, issue := w.Serve(), w.Label("Greet", "")
		d.Approve(issue.Number)
		gate.AwaitVisitor()
		kept := rig.Must(filepath.Glob(filepath.Join(d.StateDir, "*", "item-*", "claude", "projects")))
		rig.Equal(t, "conversations on the disk", len(kept), 1)
		rig.Equal(t, "deleting it", os.RemoveAll(kept[0]), nil)
		gate.Open()
		startsAfresh(t, d, issue.Number)
	})
	t.Run("it has grown too long", func(t *testing.T) {
		t.Parallel()
		w := twoRounds(t, "true", func(c model.Conversation) []model.Step {
			if c.Resumed {
				return []model.Step{model.PromptTooLong()}
			}
			return mendIt
		})
		d, issue := w.Serve(), w.Label("Greet", "")
		d.Approve(issue.Number)
		startsAfresh(t, d, issue.Number)
	})
}
