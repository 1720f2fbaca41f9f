package codex

import (
	"net/http"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/atelier-works/factory/internal/gateway"
)

// turnCounter holds a run to its number of responses, since Codex has no such limit.
// It counts at the gateway, where the request that is one too many has cost nothing yet.
type turnCounter struct {
	most      int
	responses atomic.Int64
	over      atomic.Bool
	refusal   atomic.Bool // Codex passes over one in silence
}

func (t *turnCounter) watch(upstream gateway.Upstream) gateway.Upstream {
	route, read := upstream.Route, upstream.Read
	upstream.Route = func(r *http.Request, body []byte) (gateway.Call, bool) {
		if t.count() >= t.most {
			t.over.Store(true)
			return gateway.Call{}, false
		}
		return route(r, body)
	}
	upstream.Read = func(document []byte, reply *gateway.Reply) {
		switch gjson.GetBytes(document, "type").Str {
		case "response.completed":
			t.responses.Add(1)
		case "response.refusal.done":
			t.refusal.Store(true)
		}
		read(document, reply)
	}
	return upstream
}

func (t *turnCounter) count() int { return int(t.responses.Load()) }

func (t *turnCounter) exceeded() bool { return t.over.Load() }

func (t *turnCounter) declined() bool { return t.refusal.Load() }
