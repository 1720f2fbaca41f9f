package pulls_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

// Whatever people, CI and the rules do, factory says "ready to merge" only of what the
// simulator would merge, says it of all that nothing holds back, and can name what does.
func TestReadyToMergeIsTrueWhateverHappens(t *testing.T) {
	t.Parallel()
	seed, _ := strconv.ParseUint(os.Getenv("FACTORY_TEST_SEED"), 10, 64)
	t.Logf("FACTORY_TEST_SEED=%d", seed)
	for n, token := range []github.TokenOptions{{}, {}, {NoChecks: true}} {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			t.Parallel()
			w := unreviewed(t, rig.Options{})
			w.Config.Review.AutoFix, w.Config.CI.Fix, w.Env["GITHUB_TOKEN"] = false, false, w.Account.NewToken(token)
			s := walk{pull: ownPulls(w.Serve(), "Greet")[0], random: rand.New(rand.NewPCG(seed, uint64(n)))}
			s.setRules()
			s.satisfy()
			for step := range 9 {
				s.settle()
				s.verify()
				// Left to chance, it would seldom be ready, and so seldom have to stop being.
				if step%3 == 2 {
					s.satisfy()
				} else {
					s.disturb()
				}
			}
			s.settle()
			s.verify()
		})
	}
}

// walk is a random walk through what can happen to a pull request.
type walk struct {
	pull
	random       *rand.Rand
	aged         string // the head for which time has passed
	changesAsked bool
	announced    int
	commits      int
}

var checkNames = []string{"build", "test", "scan"}

func oneOf[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

func (s *walk) setCheck(name, conclusion string) {
	s.d.T.Logf("check %s: %q", name, conclusion)
	s.d.Repo.SetCheck(s.head(), github.Check{Name: name, Conclusion: conclusion, External: name == "scan"})
}

func (s *walk) setRules() {
	often := func() bool { return s.random.IntN(2) == 0 }
	var rules []github.Rule
	for _, classic := range []bool{false, true} {
		rules = append(rules, github.Rule{
			Branches: "main", Classic: classic, RequiredChecks: slices.DeleteFunc(slices.Clone(checkNames), func(string) bool { return often() }),
			UpToDate: often(), Approvals: s.random.IntN(2), DismissStale: often(), ResolveThreads: often(), Deployment: s.random.IntN(8) == 0,
		})
	}
	s.d.T.Logf("rules: %+v", rules)
	s.d.Repo.SetRules(rules...)
}

func (s *walk) disturb() {
	w := s.d.World
	s.commits++
	switch what := oneOf(s.random, "check", "check", "rules", "review", "thread", "push", "base", "draft"); what {
	case "check":
		s.setCheck(oneOf(s.random, checkNames...), oneOf(s.random, "", github.Failure, github.Cancelled, github.ActionRequired, github.Skipped))
	case "rules":
		s.setRules()
	default:
		w.T.Log(what)
		map[string]func(){
			"review": func() { s.changesAsked = true; s.Review(w.Maintainer, github.ChangesRequested, "No.") },
			"thread": func() {
				s.Review(w.Maintainer, github.Commented, "", github.LineComment{Path: greetNotes, Line: 1, Body: "Why?"})
			},
			"push": func() { s.push(fmt.Sprintf("head-%d.txt", s.commits)) },
			"base": func() {
				w.Repo.Commit(w.Maintainer, "main", "Move on", github.Files{fmt.Sprintf("base-%d.txt", s.commits): "on\n"})
			},
			"draft": func() { s.SetDraft(true) },
		}[what]()
	}
}

// satisfy does all that people and CI can do for a merge.
func (s *walk) satisfy() {
	w := s.d.World
	s.SetDraft(false)
	for _, thread := range s.Threads() {
		s.Resolve(w.Maintainer, thread.ID)
	}
	s.Review(w.Maintainer, github.Approved, "")
	s.changesAsked = false
	for _, name := range checkNames {
		s.setCheck(name, github.Success)
	}
}

// settle lets time pass until three rechecks in a row have changed nothing. It never tells factory to look.
func (s *walk) settle() {
	w, last, calm := s.d.World, "", 0
	testkit.Eventually(w.T, "the pull request to settle", func() bool {
		if head := s.head(); head != s.aged {
			s.aged = head
			s.age("10 minutes")
		}
		state := rig.SQL[string](w, `UPDATE pull_requests SET recheck_at = now()
			WHERE recheck_at > now() AND confirmed AND fingerprint <> '' AND coalesce(due_at > now() + interval '1 minute', true)
			RETURNING concat(head_sha, nudges, ci, readiness)`)
		if len(state) == 0 {
			return false
		}
		if calm++; state[0] != last {
			last, calm = state[0], 0
		}
		return calm >= 3
	})
}

func (s *walk) verify() {
	w, refusal := s.d.World, s.Refusal()
	readiness, checks := rig.SQL[work.Readiness](w, "SELECT readiness FROM pull_requests")[0], w.Repo.Checks(s.head())
	w.T.Logf("GitHub's refusal: %q. factory: %s", refusal, readiness.Why())

	announced := w.Count("work_item_events WHERE message LIKE '%is ready to merge%'")
	if refusal != "" && (readiness.State == work.ReadyToMerge || announced > s.announced) {
		w.T.Fatalf("factory says that it is ready to merge, but %s", refusal)
	}
	s.announced = announced

	running := slices.ContainsFunc(checks, func(c github.Check) bool { return c.Conclusion == "" })
	green := !slices.ContainsFunc(checks, func(c github.Check) bool { return c.Conclusion != github.Success && c.Conclusion != github.Skipped })
	if (readiness.State == work.ReadyToMerge) != (refusal == "" && green && !s.changesAsked) {
		w.T.Fatalf("it is %s, with the checks %+v and a request for changes %t", readiness.State, checks, s.changesAsked)
	}
	if readiness.State == work.ReadyForReview && !green {
		w.T.Fatalf("it is ready for review with the checks %+v", checks)
	}
	told := len(s.d.Notices("pull_request_stuck")) > 0
	if readiness.State == work.Held && !told && (readiness.Mover != work.ByCI || !running) {
		w.T.Fatalf("it waits for %s, and nobody has been told", readiness.Mover)
	}
}
