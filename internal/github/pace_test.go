package github

import (
	"testing"
	"time"
)

func TestInstancesTogetherKeepToOneAllowance(t *testing.T) {
	t.Parallel()
	const instances = 5
	p, start := newPacer(60), time.Now()
	p.share(instances, start)
	written := func(from, to time.Duration) (count int) {
		for at := from; at < to; at += time.Second {
			for repo := range int64(2) {
				if wait, err := p.reserve(repo, start.Add(at)); err == nil && at+wait < to {
					count++
				}
			}
		}
		return count
	}
	firstMinute := written(0, time.Minute)
	equal(t, "writes of all in the first minute are within the pace", instances*firstMinute <= writeBurst+60, true)
	equal(t, "writes in the hour", len(p.recent)+written(time.Minute, time.Hour-time.Minute), writesPerHour/instances)
}
