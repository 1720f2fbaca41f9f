package crash_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/testkit"
)

// scenario is a journey that has to end the same way wherever it is interrupted.
type scenario struct {
	name   string
	sample int // of its kill points, when not all are asked for
	shared int // its first writes, which another scenario covers
	// uncertain, if set, picks out the points that not every run of it reaches.
	uncertain func(killPoint) bool
	// begin sets the scene. advance does whatever the people in it would do by
	// now, and reports whether the journey is over.
	begin func(t *testing.T) (w *rig.World, advance func(*rig.Daemon) bool)
	want  footprint
}

func scenarios() []scenario {
	return []scenario{issueJourney(), pullJourney(), updateJourney(), mergeJourney(), commandJourney(), statusJourney()}
}

func issueJourney() scenario {
	return scenario{
		name: "issue", sample: 4,
		begin: func(t *testing.T) (*rig.World, func(*rig.Daemon) bool) {
			t.Helper()
			w := rig.New(t, rig.Options{Agent: agent.Options{CostUSD: 0.1}})
			w.Label("Greet the reader", "We should say hello.")
			return w, func(d *rig.Daemon) bool {
				approveDrafts(d)
				return w.Count("work_items WHERE status = 'pr_open'") > 0 && atRest(w)
			}
		},
		want: footprint{
			Items: "issue:pr_open", FinishedRuns: "requirements implement",
			IssueComments: 1, Branches: 1, Pulls: 1, Commits: 1,
		},
	}
}

// follow waits for a journey, however long, as long as its items keep moving.
func follow(w *rig.World, what string, over func() bool) {
	w.T.Helper()
	pace := time.Tick(200 * time.Millisecond) // looking is dear
	for done := false; !done; {
		events := w.Count("work_item_events")
		testkit.Eventually(w.T, what, func() bool {
			<-pace
			done = over()
			return done || w.Count("work_item_events") > events
		})
	}
}

// atRest reports whether nothing but chores is under way. It fails the test if an item has stopped.
func atRest(w *rig.World) bool {
	w.T.Helper()
	failOnStop(w)
	return w.Count("flow_runs WHERE state = 'open' AND lane <> 'periodic'") == 0
}

func failOnStop(w *rig.World) {
	w.T.Helper()
	stops := rig.SQL[string](w, `SELECT format('item %s is %s (%s): %s', id, status, reason_code, reason_message)
		FROM work_items WHERE resume_status <> ''`)
	if len(stops) > 0 {
		w.T.Fatal(strings.Join(stops, "\n"))
	}
}

// approveDrafts tries to approve what waits. A try that fails is made again at the next call.
func approveDrafts(d *rig.Daemon) {
	d.T.Helper()
	failOnStop(d.World)
	for _, id := range rig.SQL[int64](d.World, "SELECT id FROM approval_requests WHERE status = 'pending' ORDER BY id LIMIT 10") {
		d.Try("approve", fmt.Sprint(id))
	}
}

// footprint is what a journey leaves behind, in the database and on GitHub.
type footprint struct {
	Items        string // kind:status, oldest first
	FinishedRuns string // the stage of each agent run that gave its reply
	OpenAccounts int    // agent runs that were never settled

	Labels, IssueComments, Branches, Pulls, Commits int
	PullComments, Reviews, RequestedReviewers       int
	Threads, ResolvedThreads, ThreadComments        int
	Reactions                                       int // on pull requests
}

func footprintOf(w *rig.World) footprint {
	w.T.Helper()
	f := footprint{
		Items:        strings.Join(rig.SQL[string](w, "SELECT kind || ':' || status FROM work_items ORDER BY id"), " "),
		FinishedRuns: strings.Join(rig.SQL[string](w, "SELECT stage FROM agent_runs WHERE outcome = 'done' ORDER BY id"), " "),
		OpenAccounts: w.Count("agent_runs WHERE ended_at IS NULL"),
		Branches:     len(w.Repo.Branches()) - 1, // beside the default one
	}
	for _, issue := range w.Repo.Issues() {
		f.Labels += len(issue.State().Labels)
		f.IssueComments += len(issue.Comments())
	}
	for _, pull := range w.Repo.Pulls() {
		state := pull.State()
		f.Pulls++
		f.Commits += len(w.Repo.Log(state.Base + ".." + state.Head))
		f.PullComments += len(pull.Comments())
		f.RequestedReviewers += len(state.RequestedReviewers)
		for _, comment := range pull.Comments() {
			f.Reactions += len(pull.Reactions(comment.ID))
		}
		for _, review := range pull.Reviews() {
			f.Reactions += len(pull.Reactions(review.ID))
			if review.Body != "" { // a reply in a thread is also a review, without a body
				f.Reviews++
			}
		}
		for _, thread := range pull.Threads() {
			f.Threads++
			if thread.Resolved {
				f.ResolvedThreads++
			}
			f.ThreadComments += len(thread.Comments)
			f.Reactions += len(pull.Reactions(thread.Comments[0].ID))
		}
	}
	return f
}
