package main

import (
	"fmt"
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
		began, spentBefore, ownCPU, allCPU := time.Now(), w.spent(), self.cpu(), self.cpuOfDescendants()
		var memory, private, databaseMemory, looks, peak float64
		for ; time.Since(began) < l.idleFor; l.sleep(5 * time.Second) {
			resident := self.megabytes("smaps_rollup", "Rss:")
			memory, peak, looks = memory+resident, max(peak, resident), looks+1
			private += self.megabytes("smaps_rollup", "Anonymous:") // the rest is pages of the binary
			for _, child := range self.descendants() {
				databaseMemory += child.megabytes("smaps_rollup", "Pss:") // its processes share most of their pages
			}
		}
		watched := time.Since(began)
		percent := func(cpu time.Duration) float64 { return 100 * cpu.Seconds() / watched.Seconds() }
		own, database := percent(self.cpu()-ownCPU), percent(self.cpuOfDescendants()-allCPU)
		quota, busiest := quotaShare(w.spent()-spentBefore, watched), busiestMinute(w.github.Requests())

		of, mostQuota := "1 repository", 1.0
		if repos > 1 {
			of, mostQuota = fmt.Sprint(repos, " repositories"), 10
		}
		return []line{quotaLine(of, quota, mostQuota, busiest), {
			"Idle daemon, " + of,
			fmt.Sprintf("%.0f MB (peak %.0f, private %.0f), %.2f%% of a core; PostgreSQL %.0f MB, %.2f%%",
				memory/looks, peak, private/looks, own, databaseMemory/looks, database),
			"≤ 60 MB, ≤ 2%", memory/looks <= 60 && own <= 2,
		}}
	}
}

// spent is REST requests plus GraphQL points.
func (w *world) spent() int {
	rest, graph := w.account.RateUsed()
	return rest + graph
}

func quotaShare(spent int, in time.Duration) float64 { return 100 * float64(spent) / in.Hours() / 5000 }

func quotaLine(of string, quota, most float64, busiest int) line {
	return line{
		"Quota used when idle, " + of, fmt.Sprintf("%.1f%%; %d requests in the busiest minute", quota, busiest),
		fmt.Sprintf("≤ %.0f%%; under 300", most), quota <= most && busiest < 300,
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
