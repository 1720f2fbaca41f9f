package crash_test

import (
	"math"
	"os"
	"syscall"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
)

// deed is one kind of mischief. It is given an instance, and a number from 0 to 1 for how long it lasts.
type deed struct {
	name   string
	weight int
	// do reports false if it cannot be done now.
	do func(d *rig.Daemon, share float64) bool
}

func (s *soak) deeds() []deed {
	deeds := []deed{
		{"kills", 40, s.kill},
		{"pauses", 30, s.pause},
		{"database restarts", 8, s.restartDatabase},
		{"slow links", 4, s.slowLink},
		{"hanging git", 2, s.hangGit},
		{"clock steps", 4, s.stepClock},
		{"full disks", 4, s.fillDisk},
		{"process hogs", 2, s.hogProcesses},
	}
	if s.patient { // each costs a deadline or more
		deeds = append(deeds, deed{"silent links", 4, s.silenceLink}, deed{"lost disks", 10, s.loseDisk})
	}
	return deeds
}

// doMischief draws a deed. One of each comes first.
func (s *soak) doMischief(nth int) {
	deeds, total := s.deeds(), 0
	for _, deed := range deeds {
		total += deed.weight
	}
	d, dice, share := s.daemons[s.random.IntN(len(s.daemons))], s.random.IntN(total), s.random.Float64()
	drawn := 0
	for ; dice >= deeds[drawn].weight; drawn++ {
		dice -= deeds[drawn].weight
	}
	if nth < len(deeds) {
		drawn, share = nth, 1
	}
	if deeds[drawn].do(d, share) {
		s.mischief[deeds[drawn].name]++
	}
}

// lasting is mischief that has yet to end.
type lasting struct {
	until time.Time
	end   func()
}

// begin does something for a share of the longest time, unless it is being done already.
func (s *soak) begin(what string, share float64, longest time.Duration, do, end func()) bool {
	if _, begun := s.lasting[what]; begun {
		return false
	}
	if !s.patient {
		longest = 2 * time.Second
	}
	do()
	s.lasting[what] = lasting{time.Now().Add(time.Duration(share * float64(longest))), end}
	return true
}

// endMischief ends what is over within some time.
func (s *soak) endMischief(within time.Duration) {
	for what, l := range s.lasting {
		if time.Until(l.until) <= within {
			l.end()
			delete(s.lasting, what)
		}
	}
}

func (s *soak) endAllMischief() { s.endMischief(math.MaxInt64) }

// start gives a daemon its own link to the database. The test's queries go straight there.
func (s *soak) start(d *rig.Daemon) {
	s.Env["FACTORY_DATABASE_URL"] = s.links[d].URL
	d.Start()
	s.Env["FACTORY_DATABASE_URL"] = s.database.URL()
}

func (s *soak) bury(d *rig.Daemon) {
	d.Signal(syscall.SIGSTOP) // so that it starts no child between the count and the kill
	d.KillAndBury()
	delete(s.lasting, pauseOf(d))
}

func (s *soak) kill(d *rig.Daemon, _ float64) bool {
	s.bury(d)
	s.start(d)
	return true
}

func (s *soak) loseDisk(d *rig.Daemon, _ float64) bool {
	if d == s.small {
		d = s.daemons[0]
	}
	s.bury(d)
	rig.Equal(s.t, "wiping a state directory", os.RemoveAll(d.StateDir), nil)
	s.start(d)
	return true
}

func pauseOf(d *rig.Daemon) string { return "the pause of " + d.StateDir }

// awake lists the instances that are not paused. There is always one.
func (s *soak) awake() (awake []*rig.Daemon) {
	for _, d := range s.daemons {
		if _, paused := s.lasting[pauseOf(d)]; !paused {
			awake = append(awake, d)
		}
	}
	return awake
}

func (s *soak) pause(d *rig.Daemon, share float64) bool {
	return len(s.awake()) > 1 &&
		s.begin(pauseOf(d), share, 25*time.Second, func() { d.Signal(syscall.SIGSTOP) }, func() { d.Signal(syscall.SIGCONT) })
}

func (s *soak) restartDatabase(*rig.Daemon, float64) bool {
	s.database.Stop()
	s.database.Start()
	return true
}

func (s *soak) silenceLink(d *rig.Daemon, _ float64) bool {
	s.links[d].Silence()
	return true
}

func (s *soak) slowLink(d *rig.Daemon, share float64) bool {
	return s.begin("the link of "+d.StateDir, share, 30*time.Second, func() { s.links[d].Slow(100 << 10) }, func() { s.links[d].Slow(0) })
}

// hangGit may outlast git's patience, and the minute after which a stall has to have been told.
func (s *soak) hangGit(_ *rig.Daemon, share float64) bool {
	answer := make(chan struct{})
	hang := &github.Fault{Before: func() {
		select {
		case <-answer:
		case <-s.t.Context().Done():
		}
	}}
	return s.begin("git", share, 100*time.Second, func() { s.gitFault.Store(hang) }, func() {
		s.gitFault.Store(nil)
		close(answer)
	})
}

// stepClock stays within the day, since it is about noon.
func (s *soak) stepClock(_ *rig.Daemon, share float64) bool {
	return s.begin("the clock", share, 2*time.Minute, func() { s.clock.Step(-9 * time.Hour) }, func() { s.clock.Step(9 * time.Hour) })
}

func (s *soak) fillDisk(_ *rig.Daemon, share float64) bool {
	return s.begin("the disk", share, 30*time.Second, s.small.FillDisk, s.small.FreeDisk)
}

// hogProcesses labels an issue in the repository whose check takes more than a run may have.
func (s *soak) hogProcesses(*rig.Daemon, float64) bool {
	s.hogs.OpenIssue(s.Maintainer, "Hog", "Please do it.", s.Config.TriggerLabel)
	return true
}
