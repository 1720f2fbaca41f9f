package limits_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

func TestAnAgentThatAlwaysFailsStopsAtTheItemsBudget(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{
		Repo: github.RepoOptions{Files: github.Files{".factory.yaml": "checks: [test ! -e tries.txt]\n"}},
		Script: rig.Implementing(model.Always(
			model.Bash("echo again >> tries.txt").Costs(0), rig.Implements("done", "Another try.").Costs(1),
		)),
	})
	w.Config.Budget.ItemUSD, w.Config.Implement.MaxRounds = 3.05, 20
	d, issue := w.Serve(), w.Label("Do the impossible", "It cannot pass.")
	d.Approve(issue.Number)
	d.AwaitItem(work.Issue, issue.Number, "a dollar in", costs(1))
	d.Stop()
	d.Start()

	it := d.Await(issue.Number, work.NeedsHuman)
	rig.Contains(t, "the reason", it.Reason, "budget")
	if served := w.Model.USD(); served < 2.7 || served > 3.05+1 {
		t.Errorf("the model served $%.2f, which is not within one response of the budget", served)
	}
	d.Stop()
	d.Start()
	rig.Equal(t, "the status after a restart", d.Item(it.ID).Status, work.NeedsHuman)
	rig.Equal(t, "runs after a restart", len(d.Item(it.ID).Runs), len(it.Runs))

	retry(d, it.ID)
	d.AwaitItem(work.Issue, issue.Number, "spending again", costs(it.CostUSD+0.9))
}

func TestARunThatHitsALimitKeepsItsWork(t *testing.T) {
	t.Parallel()
	look := model.Read("README.md")
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		switch c.Run { // of one conversation
		case 1:
			return []model.Step{model.Write("greeting.txt", "hello\n"), look, look, look, look}
		case 2:
			return []model.Step{model.Write("farewell.txt", "goodbye\n").Costs(1), look.Costs(1), look.Costs(1), look.Costs(1)}
		}
		return []model.Step{rig.Implements("done", "Adds the greeting.")}
	})})
	w.Config.Claude.MaxTurns, w.Config.Budget.RunUSD = 3, 1.5
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	d.Approve(issue.Number)
	for _, limit := range []struct{ reason, kept string }{{"max_turns", "+hello"}, {"budget_cap", "+goodbye"}} {
		it := awaitStop(d, issue.Number, work.NeedsHuman, limit.reason)
		rig.Contains(t, "the kept work", d.Run("diff", w.Ref(issue.Number)), limit.kept)
		retry(d, it.ID)
	}

	it := d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "runs", rig.Outcomes(it), "done max_turns budget_cap done")
	rig.Equal(t, "the files", w.PushedFile("greeting.txt")+w.PushedFile("farewell.txt"), "hello\ngoodbye\n")
	rig.Equal(t, "the charge", fmt.Sprintf("%.4f", it.CostUSD), fmt.Sprintf("%.4f", w.Model.USD()))
}

// $2.50 pays for two drafts and half of a third, which the day's end then cuts short.
// The instances and the database each have another date.
func TestTwoInstancesShareTheDaysBudget(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Agent: agent.Options{CostUSD: 1, Delay: 300 * time.Millisecond}})
	w.Config.Budget, w.Config.Claude.Concurrency = config.Budget{RunUSD: 1.2, ItemUSD: 10, DailyUSD: 2.5}, 1
	d := w.ServeSkewed(rig.Ahead)
	w.ServeSkewed(rig.Behind)
	labelMany(w, 4)

	d.AwaitNotice("daily_budget")
	w.AwaitCount("work_items", 4)
	w.AwaitCount("flow_runs WHERE state = 'open' AND lane = 'agent' AND (job_id IS NOT NULL OR wait_topic <> 'pause')", 0)
	const response = 1.0 / 3
	if spent := rig.SQL[float64](w, "SELECT sum(cost_usd) FROM agent_runs")[0]; spent < 2.4 || spent > 2.5+response {
		t.Errorf("$%.2f was spent, which is not within one response of the budget", spent)
	}
	rig.Equal(t, "runs that reserved more than was left", w.Count(`agent_runs a WHERE 2.5001 < (
		SELECT sum(CASE WHEN b.ended_at < a.started_at THEN b.cost_usd ELSE b.reserved_usd END) FROM agent_runs b WHERE b.id <= a.id)`), 0)

	rig.Equal(t, "pauses that end at the database's midnight", w.Count(fmt.Sprintf(
		"pauses WHERE abs(extract(epoch FROM until - date_trunc('day', now() + interval '1 day', '%s'))) < 600", w.Config.Timezone)), 1)

	rig.SQL[int](w, "UPDATE agent_runs SET started_at = started_at - interval '1 day'")
	letPausesLapse(w)
	for number := 1; number <= 4; number++ {
		d.AwaitDraft(number, 1)
	}
	saidOnce(w, "Today's budget is spent", "The daily budget has room again")
	nothingWasSpoiled(w)
}

func subscribe(w *rig.World) {
	w.Env["CLAUDE_CODE_OAUTH_TOKEN"] = w.Env["ANTHROPIC_API_KEY"]
	delete(w.Env, "ANTHROPIC_API_KEY")
}
