package crash_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/sim/github"
)

const (
	shortSoak = 8 // issues
	runCost   = 0.10
	runCap    = 0.25
	// dearestResponse is by how much a run can overshoot its cap: the stand-in takes three turns or more.
	dearestResponse = runCost / 3
	slots           = 2
)

// soak is a world in which things keep going wrong.
type soak struct {
	*rig.World
	t        *testing.T
	random   *rand.Rand
	database *pgtest.Server
	daemons  []*rig.Daemon
	issues   int
	// patient says that waits take their real time, and that pauses may outlast a lease.
	patient bool

	thawAt   map[*rig.Daemon]time.Time
	mischief map[string]int
	newDay   bool
}

func TestSoak(t *testing.T) {
	t.Parallel()
	s := &soak{
		t: t, random: seeded(t), database: pgtest.NewServer(t), issues: setting(t, "FACTORY_TEST_SOAK_ISSUES", shortSoak),
		thawAt: map[*rig.Daemon]time.Time{}, mischief: map[string]int{},
	}
	s.patient = s.issues > shortSoak
	s.World = rig.New(t, rig.Options{DatabaseURL: s.database.URL(), Agent: agent.Options{CostUSD: runCost, Delay: 300 * time.Millisecond}})
	// A day pays for three quarters of the work, so the budget is met while things go wrong.
	s.Config.Budget = config.Budget{RunUSD: runCap, ItemUSD: 30, DailyUSD: 1.5 * runCost * float64(s.issues)}
	s.Config.Claude.Concurrency = slots
	for range 3 {
		s.daemons = append(s.daemons, s.Serve())
	}
	idle := measure(s.daemons[0])

	began := time.Now()
	calm := s.disturbGitHub(rand.New(rand.NewPCG(s.random.Uint64(), 0)))
	s.work()
	failedCalls := calm()
	t.Logf("figure: %d issues on %d instances in %s", s.issues, len(s.daemons), time.Since(began).Round(time.Second))
	t.Logf("figure: %d of %d GitHub calls failed; %v", failedCalls, len(s.GitHub.Requests()), s.mischief)
	if failedCalls == 0 || len(s.mischief) < 3 || !s.newDay {
		t.Errorf("too little went wrong: %d failed calls, %v, budget met: %v", failedCalls, s.mischief, s.newDay)
	}

	for _, d := range s.daemons {
		d.Signal(syscall.SIGCONT)
	}
	for _, d := range s.daemons {
		awaitIdle(d, idle)
	}
	s.checkNothingIsLostOrDoubled()
}

// disturbGitHub fails a tenth of the calls. Half of those take effect all the same.
func (s *soak) disturbGitHub(random *rand.Rand) (calm func() (failed int)) {
	var mu sync.Mutex
	failed := 0
	stop := s.GitHub.Intercept(func(github.Request) *github.Fault {
		mu.Lock()
		defer mu.Unlock()
		if random.IntN(10) > 0 {
			return nil
		}
		failed++
		fault := &github.Fault{Apply: random.IntN(2) == 0}
		switch n := random.IntN(100); {
		case n == 0 && s.patient: // costs the client's whole timeout
			fault.Hang = true
		case n < 50:
			fault.Drop = true
		default:
			fault.Status = []int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable}[n%3]
		}
		return fault
	})
	return func() int {
		stop()
		mu.Lock()
		defer mu.Unlock()
		return failed
	}
}

// work labels and approves until every issue has its pull request. Mischief
// follows progress and not the clock, so a slow machine meets the same amount.
func (s *soak) work() {
	const stall, inFlight = 5 * time.Minute, 40
	stepsPerMischief := min(s.issues, 25)
	labelled, deeds, steps, progressed := 0, 0, 0, time.Now()
	for tick := time.Tick(200 * time.Millisecond); ; <-tick {
		opened := s.Count("work_items WHERE status = 'pr_open'")
		if opened == s.issues {
			return
		}
		for ; labelled < min(s.issues, opened+inFlight); labelled++ {
			s.Label(fmt.Sprintf("Task %d", labelled+1), "Please do it.")
		}
		if now := s.Count("flow_steps WHERE result IS NOT NULL"); now > steps {
			steps, progressed = now, time.Now()
		}
		if time.Since(progressed) > stall {
			s.t.Fatalf("nothing moves, with %d of %d done: %q", opened, s.issues, rig.SQL[string](s.World,
				"SELECT concat_ws(' ', key, flow, job_id, wait_reason, wake_at - now()) FROM flow_runs WHERE state = 'open'"))
		}
		if slices.ContainsFunc(s.daemons, func(d *rig.Daemon) bool { return !d.Running() }) {
			s.t.Fatal("a daemon has exited by itself") // the next kill would hide that
		}
		if deeds < steps/stepsPerMischief {
			s.doMischief(deeds)
			deeds++
		}
		s.passTime()
		approveDrafts(s.awake())
	}
}

// awake returns an instance that is not paused. There is always one.
func (s *soak) awake() *rig.Daemon {
	for _, d := range s.daemons {
		if s.thawAt[d].IsZero() {
			return d
		}
	}
	return nil
}

func (s *soak) doMischief(nth int) {
	d, dice, length := s.daemons[s.random.IntN(len(s.daemons))], s.random.IntN(10), s.random.Float64()
	if nth < 3 { // one of each comes first
		dice = []int{0, 6, 9}[nth]
	}
	switch {
	case dice < 5:
		s.mischief["kills"]++
		d.Signal(syscall.SIGSTOP) // so that it starts no child between the count and the kill
		d.KillAndBury()
		delete(s.thawAt, d)
		if dice == 4 && s.patient {
			s.mischief["lost disks"]++
			rig.Equal(s.t, "wiping a state directory", os.RemoveAll(d.StateDir), nil)
		}
		d.Start()
	case dice < 9 && len(s.thawAt) < len(s.daemons)-1:
		s.mischief["pauses"]++
		longest := map[bool]time.Duration{false: 2 * time.Second, true: 25 * time.Second}[s.patient]
		d.Signal(syscall.SIGSTOP)
		s.thawAt[d] = time.Now().Add(time.Duration(length * float64(longest)))
	case dice == 9:
		s.mischief["database restarts"]++
		s.database.Stop()
		s.database.Start()
	}
}

// passTime ends the pauses that are over, and the day once its budget is spent.
func (s *soak) passTime() {
	s.Account.SetRateRemaining(4000, time.Now().Add(time.Hour)) // the soak does several hours' work in minutes
	for d, at := range s.thawAt {
		if time.Now().After(at) {
			d.Signal(syscall.SIGCONT)
			delete(s.thawAt, d)
		}
	}
	if !s.patient {
		s.SkipSettling()
	}
	if s.Count("pauses WHERE code = 'daily_budget' AND until > now()") == 0 || s.Count("agent_runs WHERE ended_at IS NULL") > 0 {
		return
	}
	spent := rig.SQL[float64](s.World, "SELECT coalesce(sum(cost_usd), 0) FROM agent_runs WHERE started_at > now() - interval '1 day'")[0]
	if spent == 0 { // a start that was judged by the old day renewed its pause
		rig.SQL[int](s.World, "UPDATE pauses SET until = now()")
		return
	}
	bound := s.Config.Budget.DailyUSD + float64(slots*len(s.daemons))*dearestResponse
	s.t.Logf("figure: a day with a budget of $%.2f cost $%.2f; the bound is $%.2f", s.Config.Budget.DailyUSD, spent, bound)
	if spent > bound {
		s.t.Errorf("$%.2f is beyond the bound of $%.2f", spent, bound)
	}
	rig.SQL[int](s.World, "WITH aged AS (UPDATE agent_runs SET started_at = started_at - interval '1 day') UPDATE pauses SET until = now()")
	s.newDay = true
}

func (s *soak) checkNothingIsLostOrDoubled() {
	got, n := footprintOf(s.World), s.issues
	// A reply is paid for again if its tree is out of reach before it is committed.
	repaid := strings.Count(got.FinishedRuns, "implement") - n
	s.t.Logf("figure: %d agent runs, of which %d were cut short and %d were repeated after their reply; $%.2f in all",
		s.Count("agent_runs"), s.Count("agent_runs WHERE outcome <> 'done'"), repaid,
		rig.SQL[float64](s.World, "SELECT sum(cost_usd) FROM agent_runs")[0])
	rig.Equal(s.t, "drafts paid for", strings.Count(got.FinishedRuns, "requirements"), n)
	rig.Equal(s.t, "replies paid for twice by one instance", s.Count(
		"(SELECT FROM agent_runs WHERE outcome = 'done' GROUP BY item_id, task, instance_id HAVING count(*) > 1) twice"), 0)

	rig.Equal(s.t, "items", s.Count("work_items"), n)
	got.Items, got.FinishedRuns = "", ""
	rig.Equal(s.t, "what the soak left", got, footprint{IssueComments: n, Branches: n, Pulls: n, Commits: n})
	rig.Equal(s.t, "issues with a pull request", s.Count("(SELECT DISTINCT number FROM work_items WHERE pr_number > 0) issues"), n)
	for _, issue := range s.Repo.Issues() {
		rig.Equal(s.t, fmt.Sprintf("comments on #%d", issue.Number), len(issue.Comments()), 1)
	}
	rig.Equal(s.t, "items that reconciling had to restart", s.Count("notices WHERE code = 'item_restarted'"), 0)
}
