package crash_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// expireHeartbeats spares a test the wait for a silent instance to count as dead.
func expireHeartbeats(w *rig.World) {
	rig.SQL[int](w, "UPDATE instances SET heartbeat_at = heartbeat_at - interval '1 minute'")
}

// haltsMidway is an implementer that writes a file and then hangs, and finishes when it is resumed.
func haltsMidway() model.Script {
	return rig.Implementing(func(c model.Conversation) []model.Step {
		if c.Resumed {
			return []model.Step{rig.Implements("done", "Adds the greeting.")}
		}
		return []model.Step{model.Write("greeting.txt", "hello\n").Costs(0.25), model.Wait(nil)}
	})
}

func chargedAsServed(w *rig.World, it view.ItemDetail) {
	w.T.Helper()
	if math.Abs(it.CostUSD-w.Model.USD()) > 1e-5 {
		w.T.Errorf("the item was charged $%f, but the model served $%f", it.CostUSD, w.Model.USD())
	}
}

// The first instance dies during a check, so the commit exists only in the database.
func TestAnEmptyInstanceTakesOver(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{
		Agent: agent.Options{CostUSD: 0.1},
		Repo: github.RepoOptions{Files: github.Files{
			".factory.yaml": "checks: [sh check.sh]\n",
			"check.sh":      `test -d notes || exit 0; git log -1 --format=%H > "$HOME/checking"; until [ -e "$HOME/go" ]; do sleep 0.1; done`,
		}},
	})
	awaitCheck := func(d *rig.Daemon) (home string) {
		home = filepath.Join(d.StateDir, "workspaces", "item-1-check", "home")
		testkit.Eventually(t, "the check to run", func() bool {
			_, err := os.Stat(filepath.Join(home, "checking"))
			return err == nil
		})
		return home
	}
	first, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	first.Approve(issue.Number)
	awaitCheck(first)
	second := w.Serve()
	if first.KillAndBury() == 0 {
		t.Error("the check was not among the daemon's children")
	}
	killed := time.Now()
	home := awaitCheck(second)
	t.Logf("figure: from kill -9 to the check running on an empty instance: %.1f s", time.Since(killed).Seconds())
	if err := os.WriteFile(filepath.Join(home, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}

	second.Await(issue.Number, work.PROpen)
	rig.Equal(t, "what the run left", footprintOf(w), issueJourney().want)
	rig.Equal(t, "the pushed commit", w.Repo.Head(w.Repo.Pulls()[0].State().Head), rig.SQL[string](w, "SELECT sha FROM item_commits")[0])
}

func TestARestartResumesTheConversation(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		signal, outcome string
		stop            func(*rig.Daemon)
		keptCommits     int
	}{
		{"SIGTERM", "interrupted", (*rig.Daemon).Stop, 1},
		{"SIGKILL", "lost", func(d *rig.Daemon) {
			d.Serve() // an idle instance, which would have to start the conversation afresh
			d.KillAndBury()
		}, 0},
	} {
		t.Run(c.signal, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, rig.Options{Script: haltsMidway()})
			d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
			d.Approve(issue.Number)
			w.AwaitHeldAgent()
			w.AwaitCount("agent_runs WHERE cost_usd >= 0.25", 1)
			c.stop(d)
			rig.Equal(t, "commits kept for another instance", w.Count("item_commits"), c.keptCommits)

			restarted := time.Now()
			d.Start()
			w.AwaitCount("agent_runs WHERE resumed", 1)
			t.Logf("figure: from a start after %s to the resumed agent: %.1f s", c.signal, time.Since(restarted).Seconds())

			it := d.Await(issue.Number, work.PROpen)
			rig.Equal(t, "runs", rig.Outcomes(it), "done "+c.outcome+" done")
			rig.Equal(t, "editing conversations", len(w.Model.Conversations(model.Implement)), 1)
			rig.Equal(t, "greeting.txt", w.PushedFile("greeting.txt"), "hello\n")
			rig.Equal(t, "attempt", it.Attempt, 1)
			rig.Equal(t, "steps that spent a try", w.Count("flow_steps WHERE tries > 0"), 0)
			chargedAsServed(w, it)
		})
	}
}

func TestARestartRecoversThePrivateDatabase(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{PrivateDatabase: true, Agent: agent.Options{Delay: time.Hour}})
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	id := d.Await(issue.Number, work.Drafting).ID
	testkit.Eventually(t, "the agent to be at work", func() bool { return rig.Outcomes(d.Item(id)) == "running" })
	d.KillAndBury()

	restarted := time.Now()
	d.Start()
	testkit.Eventually(t, "the agent to be at work again", func() bool { return rig.Outcomes(d.Item(id)) == "lost running" })
	t.Logf("figure: from a start after SIGKILL to the agent, with the private database: %.1f s", time.Since(restarted).Seconds())
}

// A tree stops being the task's once another instance has worked on that task. Their clocks cannot tell which came last.
func TestWorkThatComesBackDoesNotUseTheOldTree(t *testing.T) {
	t.Parallel()
	var turn atomic.Int64
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(model.Conversation) []model.Step {
		if n := turn.Load(); n < 2 {
			return []model.Step{model.Write(fmt.Sprintf("part-%d.txt", n), "done\n"), model.Wait(nil)}
		}
		return []model.Step{rig.Implements("done", "Adds both parts.")}
	})})
	first, second, issue := w.ServeSkewed(rig.Ahead), w.NewDaemon(), w.Label("Greet the reader", "We should say hello.")
	second.Skew = rig.Behind
	first.Approve(issue.Number)
	handOver := func(from, to *rig.Daemon) {
		w.AwaitHeldAgent()
		from.Stop()
		testkit.Eventually(t, "the agent to stop", func() bool { return w.Model.Waiting() == 0 })
		turn.Add(1)
		to.Start()
	}
	handOver(first, second)
	handOver(second, first)

	first.Await(issue.Number, work.PROpen)
	rig.Equal(t, "the first instance's work", w.PushedFile("part-0.txt"), "done\n")
	rig.Equal(t, "the second instance's work", w.PushedFile("part-1.txt"), "done\n")
}

// The frozen instance's agent finishes meanwhile, so it wakes with a reply and a change in hand.
func TestAFrozenInstanceWakesAndChangesNothing(t *testing.T) {
	t.Parallel()
	var frozen atomic.Value // the id of its conversation
	release := make(chan struct{})
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		if frozen.CompareAndSwap(nil, c.ID); frozen.Load() == c.ID {
			return []model.Step{model.Write("greeting.txt", "stale\n"), model.Wait(release), rig.Implements("done", "Stale.")}
		}
		return []model.Step{model.Write("greeting.txt", "hello\n"), rig.Implements("done", "Adds the greeting.")}
	})})
	first, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	first.Approve(issue.Number)
	w.AwaitHeldAgent()
	first.Signal(syscall.SIGSTOP)
	close(release)
	expireHeartbeats(w)
	second := w.Serve()
	it := second.Await(issue.Number, work.PROpen)
	testkit.Eventually(t, "the last message to go out", func() bool { return atRest(w) && w.Count("outbox") == 0 })
	rig.Equal(t, "runs", rig.Outcomes(it), "done lost done")
	rig.Equal(t, "the charge for a run that may still be spending", it.Runs[1].CostUSD, w.Config.Budget.RunUSD)

	record := func() (rows []string) {
		for _, table := range []string{
			"work_items", "work_item_events", "agent_runs", "transcript_entries", "item_commits", "check_results", "notices",
			"(SELECT * FROM flow_runs WHERE item_id IS NOT NULL)",
			"(SELECT s.* FROM flow_steps s JOIN flow_runs r ON r.id = s.run_id WHERE r.item_id IS NOT NULL)",
		} {
			rows = append(rows, rig.SQL[string](w, "SELECT t::text FROM "+table+" t ORDER BY 1")...)
		}
		return append(rows, fmt.Sprint(len(w.GitHub.Writes()), " writes"), fmt.Sprint(len(w.Discord.Messages()), " messages"))
	}
	before := record()
	first.Signal(syscall.SIGCONT)
	testkit.Eventually(t, "the woken instance to drop its workspace", func() bool {
		return len(rig.Must(os.ReadDir(filepath.Join(first.StateDir, "workspaces")))) == 0 && first.Children() == 0
	})
	first.Stop()
	rig.Equal(t, "the record", strings.Join(record(), "\n"), strings.Join(before, "\n"))
	rig.Equal(t, "greeting.txt", w.PushedFile("greeting.txt"), "hello\n")
}

func TestALostDatabaseIsWaitedFor(t *testing.T) {
	t.Parallel()
	server := pgtest.NewServer(t)
	w := rig.New(t, rig.Options{DatabaseURL: server.URL(), Script: haltsMidway()})
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	d.Approve(issue.Number)
	w.AwaitHeldAgent()

	server.Stop()
	w.AwaitMessage("cannot reach the database")
	testkit.Eventually(t, "the agent to be stopped", func() bool { return w.Model.Waiting() == 0 })
	server.Start()
	w.AwaitMessage("reaches the database again")

	it := d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "runs", rig.Outcomes(it), "done interrupted done")
	rig.Equal(t, "greeting.txt", w.PushedFile("greeting.txt"), "hello\n")
	rig.Equal(t, "steps that spent a try", w.Count("flow_steps WHERE tries > 0"), 0)
	rig.Equal(t, "messages about the database", len(w.Messages("the database")), 2)
	chargedAsServed(w, it)
}

func TestSchedulesFireOnceAcrossInstancesWhoseClocksDiffer(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Serve()
	rig.SQL[int](w, "CREATE TABLE fired (at timestamptz NOT NULL DEFAULT now())")
	rig.SQL[int](w, "CREATE FUNCTION note_firing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO fired DEFAULT VALUES; RETURN NULL; END'")
	w.ServeSkewed(rig.Ahead)
	w.ServeSkewed(rig.Behind)
	rig.SQL[int](w, "CREATE TRIGGER note AFTER INSERT ON flow_runs FOR EACH ROW WHEN (NEW.flow = 'poll_issues') EXECUTE FUNCTION note_firing()")
	testkit.Eventually(t, "four ticks", func() bool { return w.Count("fired") >= 4 })
	rig.Equal(t, "seconds in which it fired twice", w.Count("(SELECT FROM fired GROUP BY date_trunc('second', at) HAVING count(*) > 1) twice"), 0)
}
