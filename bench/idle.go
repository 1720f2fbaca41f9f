package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/sim/github"
)

// idle watches a daemon with its private database and nothing to do.
func idle(repos int) func(*lab) []line {
	return func(l *lab) []line {
		w := l.newWorld(repos, 0)
		for _, repo := range w.repos {
			repo.OpenIssue(w.maintainer, "Not for factory", "")
		}
		h := w.newHost()
		h.start()
		l.sleep(20 * time.Second)

		self := process(h.cmd.Process.Pid)
		spent := func() int { rest, graph := w.account.RateUsed(); return rest + graph }
		began, spentBefore, ownCPU, allCPU := time.Now(), spent(), self.cpu(), self.cpuOfDescendants()
		var memory, private, databaseMemory, looks, peak float64
		for ; time.Since(began) < l.idleFor; l.sleep(5 * time.Second) {
			resident := self.megabytes("Rss:")
			memory, peak, looks = memory+resident, max(peak, resident), looks+1
			private += self.megabytes("Anonymous:") // the rest is pages of the binary
			for _, child := range self.descendants() {
				databaseMemory += child.megabytes("Pss:") // its processes share most of their pages
			}
		}
		watched := time.Since(began)
		percent := func(cpu time.Duration) float64 { return 100 * cpu.Seconds() / watched.Seconds() }
		own, database := percent(self.cpu()-ownCPU), percent(self.cpuOfDescendants()-allCPU)
		quota, busiest := 100*float64(spent()-spentBefore)/watched.Hours()/5000, busiestMinute(w.github.Requests())

		of, mostQuota, mostMemory := "1 repository", 1.0, 40.0
		if repos > 1 {
			of, mostQuota, mostMemory = fmt.Sprint(repos, " repositories"), 10, 60
		}
		return []line{{
			"Quota used when idle, " + of, fmt.Sprintf("%.1f%%; %d requests in the busiest minute", quota, busiest),
			fmt.Sprintf("≤ %.0f%%; under 300", mostQuota), quota <= mostQuota && busiest < 300,
		}, {
			"Idle daemon, " + of,
			fmt.Sprintf("%.0f MB (peak %.0f, private %.0f), %.2f%% of a core; PostgreSQL %.0f MB, %.2f%%",
				memory/looks, peak, private/looks, own, databaseMemory/looks, database),
			fmt.Sprintf("≤ %.0f MB, ≤ 1%%", mostMemory), memory/looks <= mostMemory && own <= 1,
		}}
	}
}

func busiestMinute(requests []github.Request) (most int) {
	first := 0
	for last, request := range requests {
		for request.Time.Sub(requests[first].Time) >= time.Minute {
			first++
		}
		most = max(most, last-first+1)
	}
	return most
}

func warmStart(l *lab) []line {
	h := l.newWorld(1, 0).newHost()
	h.start()
	var took samples
	for range 5 {
		h.stop()
		took = append(took, h.start())
	}
	return []line{median("Warm start to ready, with the private PostgreSQL", took, 500*time.Millisecond)}
}

// process is read from Linux's /proc. One that has ended counts as nothing.
type process int

func (p process) read(name string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p, name))
	return string(content)
}

// stat returns a field of /proc/PID/stat by its number in proc(5).
func (p process) stat(field int) (value int) {
	text := p.read("stat")
	if fields := strings.Fields(text[strings.LastIndex(text, ")")+1:]); len(fields) > field-3 {
		value, _ = strconv.Atoi(fields[field-3])
	}
	return value
}

const (
	parentField  = 4
	ownCPUField  = 14 // user time, and then system time
	deadCPUField = 16 // the same of the children that have ended
	clockTick    = 10 * time.Millisecond
)

func (p process) ticks(field int) time.Duration {
	return time.Duration(p.stat(field)+p.stat(field+1)) * clockTick
}

func (p process) cpu() time.Duration { return p.ticks(ownCPUField) }

func (p process) cpuOfDescendants() (sum time.Duration) {
	for _, child := range p.descendants() {
		sum += child.cpu() + child.ticks(deadCPUField)
	}
	return sum
}

func (p process) descendants() []process {
	children := map[process][]process{}
	for _, dir := range must(filepath.Glob("/proc/[0-9]*")) {
		child := process(must(strconv.Atoi(filepath.Base(dir))))
		parent := process(child.stat(parentField))
		children[parent] = append(children[parent], child)
	}
	found := children[p]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

func (p process) megabytes(key string) float64 {
	_, after, _ := strings.Cut(p.read("smaps_rollup"), "\n"+key)
	var kibibytes float64
	_, _ = fmt.Sscan(after, &kibibytes)
	return kibibytes * 1024 / 1e6
}
