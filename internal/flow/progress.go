package flow

import (
	"slices"
	"time"
)

// Rounds counts the passes of dispatch in which every queue was being served.
// It grows about once a second unless flows have stalled.
func (e *Engine) Rounds() int64 { return e.rounds.Load() }

// countRound counts a pass, unless a queue is unserved: it holds runs and has
// a free worker, and yet it has begun no run since the last pass.
func (e *Engine) countRound(queues []string) {
	e.mu.Lock()
	begun := e.begun
	e.begun = map[string]bool{}
	e.mu.Unlock()
	unserved := func(queue string) bool {
		return !begun[queue] && e.loadOf(queue).taken < e.instance.workers(queue)
	}
	if !slices.ContainsFunc(queues, unserved) {
		e.rounds.Add(1)
	}
}

// Overrun is a job that has been at work for longer than is usual for its flow.
type Overrun struct {
	Flow        string
	Took, Usual time.Duration
}

// Overruns lists this instance's overruns.
func (e *Engine) Overruns() (found []Overrun) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, w := range e.working {
		if took, usual := e.instance.Clock.Since(w.began), e.flows[w.run.Flow].Usual; usual > 0 && took > usual {
			found = append(found, Overrun{Flow: w.run.Flow, Took: took, Usual: usual})
		}
	}
	return found
}
