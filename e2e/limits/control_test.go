package limits_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestCancelStopsAnAgentOnAnotherInstance(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: model.Always(model.Read("README.md").Costs(0.4), model.Wait(nil))})
	w.Serve()
	issue := w.Label("Greet the reader", "We should say hello.")
	w.AwaitHeldAgent()

	other, began := w.Serve(), time.Now()
	if err := act(other, other.Await(issue.Number, work.Drafting).ID, "cancel"); err != nil {
		t.Fatal(err)
	}
	w.AwaitCount("agent_runs WHERE ended_at IS NULL", 0)
	t.Logf("figure: from cancel to the agent's settled account: %.1f s", time.Since(began).Seconds())
	testkit.Eventually(t, "the agent to hang up", func() bool { return w.Model.Waiting() == 0 })
	it := awaitStop(other, issue.Number, work.Cancelled, "cancelled")
	rig.Equal(t, "runs", rig.Outcomes(it), "interrupted")
	rig.Equal(t, "the charge", fmt.Sprintf("%.2f", it.CostUSD), "0.40")
	rig.Equal(t, "open runs", w.Count("flow_runs WHERE state = 'open' AND item_id IS NOT NULL"), 0)
}

func TestASilentAgentIsTriedThriceAndFreesItsSlot(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Agent: agent.Options{Delay: time.Hour}})
	w.Config.Claude.Concurrency, w.Config.Claude.SilenceTimeout = 1, config.Duration(time.Second)
	d, issues := w.Serve(), labelMany(w, 2)
	testkit.Eventually(t, "both items to stop", func() bool {
		skipBackoff(w)
		return w.Count("work_items WHERE NOT active") == 2
	})
	for _, issue := range issues {
		rig.Equal(t, "runs", rig.Outcomes(awaitStop(d, issue.Number, work.Failed, "silence")), "silence silence silence")
	}
}

// The drafter never exits. The implementer, which needs its slot, does, but a child keeps the pipe open.
func TestAnAgentThatOutstaysItsResultIsEnded(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.Claude.Concurrency = 1
	wrapAgent(w, `case "$*" in
		*evidence*) setsid sleep 3600 & ;;
		*open_questions*) [ -n "$WRAPPED" ] || { WRAPPED=1 "$0" "$@"; exec sleep 3600; } ;;
	esac`)
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	d.Approve(issue.Number)
	rig.Equal(t, "runs", rig.Outcomes(d.Await(issue.Number, work.PROpen)), "done done")
	testkit.Eventually(t, "every child to be gone", func() bool { return d.Children() == 0 })
	nothingWasSpoiled(w)
}

// One issue meets each stop in turn. Nothing that was finished is paid for again.
func TestRetryLeadsOutOfEveryStop(t *testing.T) {
	t.Parallel()
	var knowsModel, edits atomic.Bool
	w := rig.New(t, rig.Options{
		Repo: github.RepoOptions{Files: github.Files{".factory.yaml": "checks: 7: x"}},
		Script: func(c model.Conversation) []model.Step {
			switch {
			case !knowsModel.Load():
				return []model.Step{model.Fail(http.StatusNotFound)}
			case c.Stage == model.Requirements:
				return []model.Step{rig.Drafts("Greet the reader.")}
			case !edits.Load():
				return []model.Step{rig.Implements("no_change", "It is there already.")}
			}
			return []model.Step{model.Bash("echo hello > greeting.txt"), rig.Implements("done", "Adds the greeting.")}
		},
	})
	w.Config.MaxAttempts = 1
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	number, ref := issue.Number, w.Ref(issue.Number)
	pass := func(status work.Status, reason string, mend func()) {
		t.Helper()
		it := awaitStop(d, number, status, reason)
		mend()
		retry(d, it.ID)
	}
	settings := func(text string) func() {
		return func() {
			w.Repo.Commit(w.Maintainer, "main", "Change the settings", github.Files{".factory.yaml": text})
		}
	}

	pass(work.NeedsHuman, "bad_repo_config", settings("setup: [exit 1]\n"))
	pass(work.Failed, "bad_model", func() { knowsModel.Store(true) })
	d.AwaitDraft(number, 1)
	d.Run("reject", ref, "--reason", "Not like that")
	pass(work.NeedsHuman, "max_attempts", func() {})
	draft := d.AwaitDraft(number, 2).Approvals[0]
	rig.SQL[int](w, "UPDATE approval_requests SET expires_at = now()")
	pass(work.Expired, "approval_expired", func() {})
	rig.Equal(t, "the reopened draft", d.AwaitDraft(number, 2).Approvals[0].Digest, draft.Digest)

	forbidden := github.Fault{Status: http.StatusForbidden, Body: `{"message":"Resource not accessible by personal access token"}`}
	w.GitHub.Once(github.RouteCreateComment, forbidden)
	w.GitHub.Once(github.RouteCreatePull, forbidden)
	d.Approve(number)
	pass(work.NeedsHuman, "permission_missing", func() {})
	pass(work.NeedsHuman, "setup_failed", settings("setup: [exit 0]\n"))
	pass(work.NeedsHuman, "no_change", func() { edits.Store(true) })
	pass(work.NeedsHuman, "permission_missing", func() {})

	it := d.Await(number, work.PROpen)
	rig.Equal(t, "runs", rig.Outcomes(it), "bad_model done done done done")
	rig.Equal(t, "comments", len(issue.Comments()), 1)
	rig.Equal(t, "greeting.txt", w.PushedFile("greeting.txt"), "hello\n")
	rig.Contains(t, "the answer to one retry more", fmt.Sprint(act(d, it.ID, "retry")), "is pr_open")
}

func TestAnItemWithoutAJobIsRestartedAndReported(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	d.AwaitDraft(issue.Number, 1)
	rig.SQL[int](w, "UPDATE approval_requests SET status = 'approved', decided_by = 'maintainer', decided_at = now()")

	d.Await(issue.Number, work.PROpen)
	rig.Contains(t, "the notice", d.AwaitNotice("item_restarted").Message, w.Ref(issue.Number), "nothing working on it")
}

func TestMemoryStaysBoundedWhateverIsPrinted(t *testing.T) {
	t.Parallel()
	const printed = 160 << 20
	flood := fmt.Sprintf("head -c %d /dev/zero | tr '\\0' x", printed)
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Files: github.Files{
		".factory.yaml": "checks: [sh check.sh]\n", "check.sh": flood,
	}}})
	// One endless line on each stream, before the stand-in does its work.
	wrapAgent(w, fmt.Sprintf(`case "$*" in *evidence*) %s; echo; %[1]s >&2;; esac`, flood))
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	d.Approve(issue.Number)
	it := d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "checks that ran, on the base and on the commit", len(it.Checks), 2)

	peak := rig.Must(rig.Must(procfs.NewProc(d.PID())).NewStatus()).VmHWM
	t.Logf("figure: peak memory while 4 × %d MiB was printed: %d MiB", printed>>20, peak>>20)
	if peak >= printed {
		t.Errorf("the daemon grew to %d MiB, enough to hold what was printed", peak>>20)
	}
}

// wrapAgent makes the stand-in agent run a line of shell first.
func wrapAgent(w *rig.World, line string) {
	path := w.Config.Claude.Command
	script := strings.Replace(string(rig.Must(os.ReadFile(path))), "\nexec ", "\n"+line+"\nexec ", 1)
	if err := os.WriteFile(path, []byte(script), 0o700); err != nil {
		w.T.Fatal(err)
	}
}
