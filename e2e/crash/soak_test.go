package crash_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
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
	runProcesses    = 100
)

// soak is a world in which things keep going wrong.
type soak struct {
	*rig.World
	t        *testing.T
	random   *rand.Rand
	database *pgtest.Server
	clock    pgtest.Clock
	daemons  []*rig.Daemon
	links    map[*rig.Daemon]*pgtest.Link
	small    *rig.Daemon // the one whose disk can be filled
	hogs     *github.Repo
	issues   int
	// patient says that waits take their real time, and that pauses may outlast a lease.
	patient bool

	lasting  map[string]lasting
	gitFault atomic.Pointer[github.Fault]
	mischief map[string]int
	newDay   bool
}

func TestSoak(t *testing.T) {
	t.Parallel()
	s := &soak{
		t: t, random: seeded(t), database: pgtest.NewServer(t), issues: setting(t, "FACTORY_TEST_SOAK_ISSUES", shortSoak),
		links: map[*rig.Daemon]*pgtest.Link{}, lasting: map[string]lasting{}, mischief: map[string]int{},
	}
	s.patient, s.clock = s.issues > shortSoak, pgtest.NewClock(t, s.database.URL())
	s.World = rig.New(t, rig.Options{DatabaseURL: s.database.URL(), Agent: agent.Options{CostUSD: runCost, Delay: 300 * time.Millisecond}})
	// A day pays for three quarters of the work, so the budget is met while things go wrong.
	s.Config.Budget = config.Budget{RunUSD: runCap, ItemUSD: 30, DailyUSD: 1.5 * runCost * float64(s.issues)}
	s.Config.Claude.Concurrency = slots
	s.Config.Sandbox.Limits.Processes = runProcesses
	s.hogs = s.GitHub.AddRepo("acme/hog", github.RepoOptions{
		Files: github.Files{".factory.yaml": fmt.Sprintf("checks: [%q]", rig.ProcessHog(2*runProcesses))},
	})
	s.Config.Repos = append(s.Config.Repos, s.hogs.FullName())
	s.small = s.NewSmallDaemon(rig.Confinement{DiskBytes: 400e6})
	s.daemons = []*rig.Daemon{s.NewDaemon(), s.NewDaemon(), s.small}
	for _, d := range s.daemons {
		s.links[d] = pgtest.NewLink(t, s.database.URL())
		s.start(d)
	}
	idle := measure(s.daemons[0])

	began := time.Now()
	calm := s.disturbGitHub(rand.New(rand.NewPCG(s.random.Uint64(), 0)))
	s.work()
	failedCalls := calm()
	t.Logf("figure: %d issues on %d instances in %s", s.issues, len(s.daemons), time.Since(began).Round(time.Second))
	t.Logf("figure: %d of %d GitHub calls failed; %v", failedCalls, len(s.GitHub.Requests()), s.mischief)
	if failedCalls == 0 || len(s.mischief) < len(s.deeds()) || !s.newDay {
		t.Errorf("too little went wrong: %d failed calls, %v, budget met: %v", failedCalls, s.mischief, s.newDay)
	}

	s.endAllMischief()
	for _, d := range s.daemons {
		awaitIdle(d, idle)
	}
	s.checkNothingIsLostOrDoubled()
}

// disturbGitHub fails a tenth of the calls. Half of those take effect all the same.
func (s *soak) disturbGitHub(random *rand.Rand) (calm func() (failed int)) {
	var mu sync.Mutex
	failed := 0
	stop := s.GitHub.Intercept(func(r github.Request) *github.Fault {
		if hang := s.gitFault.Load(); hang != nil && r.Route == github.RouteGitRefs {
			return hang
		}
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
	const inFlight = 40
	stepsPerMischief := min(s.issues, 25)
	labelled, deeds, progress := 0, 0, &progress{}
	for ticks := time.Tick(lookEvery); ; <-ticks {
		opened := s.Count("work_items WHERE status = 'pr_open'")
		if opened == s.items() {
			s.t.Logf("figure: %d stalls of over a minute", progress.longStalls)
			return
		}
		for ; labelled < min(s.issues, opened+inFlight); labelled++ {
			s.Label(fmt.Sprintf("Task %d", labelled+1), "Please do it.")
		}
		s.follow(progress)
		if slices.ContainsFunc(s.daemons, func(d *rig.Daemon) bool { return !d.Running() }) {
			s.t.Fatal("a daemon has exited by itself") // the next kill would hide that
		}
		if deeds < progress.steps/stepsPerMischief {
			s.doMischief(deeds)
			deeds++
		}
		s.passTime()
		approveDrafts(s.awake()[0])
	}
}

// items is how many there have to be in the end.
func (s *soak) items() int { return s.issues + s.mischief["process hogs"] }

const lookEvery = 200 * time.Millisecond

// progress is how far the work has come, and how long it has stood still.
type progress struct {
	steps      int
	still      time.Duration // in looks, so the time that the test itself takes does not count
	told       bool          // of this stall
	longStalls int
}

// follow fails the test if work stands still for a minute without a notice, or for five at all.
func (s *soak) follow(p *progress) {
	if steps := s.Count("flow_steps WHERE result IS NOT NULL"); steps > p.steps {
		p.steps, p.still, p.told = steps, 0, false
		return
	}
	p.still += lookEvery
	p.told = p.told || s.Count("notices WHERE cleared_at IS NULL") > 0
	if p.still == time.Minute {
		p.longStalls++
	}
	if p.still == time.Minute && !p.told || p.still == 5*time.Minute {
		s.t.Fatalf("nothing has moved for %s; a notice told of it: %v; %q", p.still, p.told, rig.SQL[string](s.World,
			"SELECT concat_ws(' ', key, flow, job_id, wait_reason, stalled_for, wake_at - now()) FROM flow_runs WHERE state = 'open'"))
	}
}

// passTime ends the mischief that is over, and the day once its budget is spent.
func (s *soak) passTime() {
	s.Account.SetRateRemaining(4000, time.Now().Add(time.Hour)) // the soak does several hours' work in minutes
	s.endMischief(0)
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
	rig.SQL[int](s.World, "WITH aged AS (UPDATE agent_runs SET started_at = started_at - interval '2 days') UPDATE pauses SET until = now()")
	s.newDay = true
}

func (s *soak) checkNothingIsLostOrDoubled() {
	got, n, items := footprintOf(s.World), s.issues, s.items()
	// A reply is paid for again if its tree is out of reach before it is committed.
	repaid := strings.Count(got.FinishedRuns, "implement") - items
	s.t.Logf("figure: %d agent runs, of which %d were cut short and %d were repeated after their reply; $%.2f in all",
		s.Count("agent_runs"), s.Count("agent_runs WHERE outcome <> 'done'"), repaid,
		rig.SQL[float64](s.World, "SELECT sum(cost_usd) FROM agent_runs")[0])
	rig.Equal(s.t, "drafts paid for", strings.Count(got.FinishedRuns, "requirements"), items)
	rig.Equal(s.t, "replies paid for twice by one instance", s.Count(
		"(SELECT FROM agent_runs WHERE outcome = 'done' GROUP BY item_id, task, instance_id HAVING count(*) > 1) twice"), 0)

	rig.Equal(s.t, "items", s.Count("work_items"), items)
	got.Items, got.FinishedRuns = "", ""
	rig.Equal(s.t, "what the soak left", got, footprint{IssueComments: n, Branches: n, Pulls: n, Commits: n})
	rig.Equal(s.t, "issues with a pull request", s.Count("(SELECT DISTINCT repo_id, number FROM work_items WHERE pr_number > 0) issues"), items)
	rig.Equal(s.t, "the hogs' pull requests", len(s.hogs.Pulls()), items-n)
	for _, pull := range s.hogs.Pulls() {
		rig.Contains(s.t, "a hog's description", pull.State().Body, "processes and threads")
	}
	rig.Equal(s.t, "items that stopped", s.Count("work_item_events WHERE to_status IN ('failed', 'needs_human', 'blocked')"), 0)
	for _, issue := range s.Repo.Issues() {
		rig.Equal(s.t, fmt.Sprintf("comments on #%d", issue.Number), len(issue.Comments()), 1)
	}
	rig.Equal(s.t, "items that reconciling had to restart", s.Count("notices WHERE code = 'item_restarted'"), 0)
}
