package operations_test

import (
	"os"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestReload(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Agent: agent.Options{CostUSD: 0.95}})
	w.Config.Repos, w.Config.Budget = nil, config.Budget{RunUSD: 1, ItemUSD: 30, DailyUSD: 1}
	d := w.NewDaemon()
	d.Start("--repo", rig.RepoName)

	w.Config.TriggerLabel, w.Config.Schedules.Cleanup = "robot", rig.Must(config.ParseCron("0 0 4 1 1 *"))
	w.Config.Claude.Concurrency, w.Config.GitHub.WritesPerMinute = 9, 1
	reload(d)
	rig.Contains(t, "the log", d.Log(), "until a restart: github.writes_per_minute, claude.concurrency")
	rig.Equal(t, "the schedule", schedule(d, "cleanup").Cron, "0 0 4 1 1 *")

	if err := os.WriteFile(d.ConfigPath, []byte("budget: {daily_usd: plenty}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	hangUp(d, "was refused")
	rig.Contains(t, "the notice", d.AwaitNotice("config_invalid").Message, "budget.daily_usd", "last good config")
	// The label of the last good config and the repository of the flag still hold.
	issue := w.Label("Greet", "Say hello.")
	d.Approve(issue.Number)

	// Where a daily budget is spent, raising it lets the work go on.
	d.AwaitNotice("daily_budget")
	w.Config.Budget.DailyUSD = 50
	reload(d)
	d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "notices", d.Run("notices"), "No notices.\n")

	w.Config.Budget.DailyUSD = 99
	w.Config.PerRepo = map[string]config.RepoOverrides{rig.RepoName: {SetupSecrets: []string{"NPM_TOKEN"}}}
	d.WriteConfig()
	hangUp(d, "was refused")
	rig.Contains(t, "the notice", d.AwaitNotice("config_invalid").Message, "NPM_TOKEN", "restart")
	rig.Equal(t, "the budget", rig.Get[view.Costs](d, "/costs").Budget.DailyUSD, 50)
}
