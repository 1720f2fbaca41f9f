// Package crash_test kills, freezes and starves the built binary, and checks
// that nothing is lost and nothing is done twice.
package crash_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
)

func TestMain(m *testing.M) { rig.Main(m) }

// setting reads a number that ./scripts/soak may have set.
func setting(t *testing.T, name string, otherwise int) int {
	t.Helper()
	text := os.Getenv(name)
	if text == "" {
		return otherwise
	}
	value, err := strconv.Atoi(text)
	if err != nil {
		t.Fatalf("%s is %q, which is not a whole number", name, text)
	}
	return value
}

func seeded(t *testing.T) *rand.Rand {
	t.Helper()
	seed := setting(t, "FACTORY_TEST_SEED", 1)
	t.Logf("FACTORY_TEST_SEED=%d", seed)
	return rand.New(rand.NewPCG(uint64(seed), 0))
}

// killPoint is an instant next to one write to GitHub.
type killPoint struct {
	route string
	nth   int  // among the writes of that route, from 1
	after bool // GitHub has applied the write, and the daemon never hears of it
}

func (p killPoint) String() string {
	return fmt.Sprintf("%s %s #%d", map[bool]string{false: "before", true: "after"}[p.after], p.route, p.nth)
}

func killPoints(writes []github.Request) (points []killPoint) {
	seen := map[string]int{}
	for _, write := range writes {
		seen[write.Route]++
		points = append(points, killPoint{write.Route, seen[write.Route], false}, killPoint{write.Route, seen[write.Route], true})
	}
	return points
}

// arm holds the point's request until resume is closed, and then drops it.
func (p killPoint) arm(server *github.Server, resume <-chan struct{}) (reached *atomic.Bool) {
	reached = new(atomic.Bool)
	var seen atomic.Int64
	server.Intercept(func(r github.Request) *github.Fault {
		if !r.Write || r.Route != p.route || seen.Add(1) != int64(p.nth) {
			return nil
		}
		return &github.Fault{Drop: true, Apply: p.after, After: func() {
			reached.Store(true)
			<-resume
		}}
	})
	return reached
}

// The points come from the log of an undisturbed run, so a new write is covered without a change here.
func TestKilledAroundEveryWrite(t *testing.T) {
	t.Parallel()
	for _, s := range scenarios() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			w, advance := s.begin(t)
			d := w.Serve()
			follow(w, "the undisturbed run to end", func() bool { return advance(d) })
			d.Stop()
			if got := footprintOf(w); got != s.want {
				t.Fatalf("the undisturbed run left\n%+v\nwant\n%+v", got, s.want)
			}

			points := killPoints(w.GitHub.Writes())
			if len(points) <= 2*s.shared {
				t.Fatal("the undisturbed run wrote nothing of its own to GitHub")
			}
			points = points[2*s.shared:]
			if s.uncertain != nil {
				points = slices.DeleteFunc(points, s.uncertain)
			}
			seeded(t).Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
			chosen := points[:min(len(points), setting(t, "FACTORY_TEST_KILL_POINTS", s.sample))]
			t.Logf("figure: %s: killed at %d of %d points", s.name, len(chosen), len(points))
			for _, point := range chosen {
				t.Run(point.String(), func(t *testing.T) {
					t.Parallel()
					killAt(t, s, point)
				})
			}
		})
	}
}

func killAt(t *testing.T, s scenario, point killPoint) {
	t.Helper()
	w, advance := s.begin(t)
	resume, killed := make(chan struct{}), false
	defer func() {
		if !killed {
			close(resume)
		}
	}()
	reached := point.arm(w.GitHub, resume)
	d := w.Serve()
	follow(w, "the kill point", func() bool { return reached.Load() || advance(d) })
	if !reached.Load() {
		t.Fatal("the run ended and no fault fired")
	}
	d.KillAndBury()
	killed = true
	close(resume)

	d.Start()
	follow(w, "the run to end after the restart", func() bool {
		w.SkipSettling()
		return advance(d)
	})
	d.Stop()
	rig.Equal(t, "what the run left", footprintOf(w), s.want)
}
