package main

import (
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/view"
)

// steering sends messages to an agent that takes an hour, through its own instance and through another.
func steering(l *lab) []line {
	w := l.newWorld(1, time.Hour)
	own := w.serve()
	w.untilAgent(own.deliver(w.label(w.repos[0])), "requirements")
	path := fmt.Sprintf("/items/%d/steer", awaitValue[int64](w, "the item", "SELECT max(id) FROM work_items"))
	other := w.newHost()
	other.start()
	through := func(h *host) (took samples) {
		for n := range 15 {
			l.sleep(time.Duration(n) * 37 * time.Millisecond) // out of step with any timer of the daemon's
			sent := time.Now()
			message := must(client.Post[view.Steered](l.ctx, h.api, path, api.Steer{Text: "Be brief."}))
			took = append(took, awaitValue[time.Time](w, "the delivery", "SELECT delivered_at FROM steering_messages WHERE id = $1", message.ID).Sub(sent))
		}
		return took
	}
	const target = 300 * time.Millisecond
	return []line{
		median("Steering to the running agent", through(own), target),
		median("Steering to the running agent, from another instance", through(other), target),
	}
}
