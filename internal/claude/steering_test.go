package claude_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/sim/model"
)

func delivered(r *rig) (ids []int64) {
	for _, entry := range eventsOf[harness.Entry](r) {
		if entry.Kind == harness.EntrySteering {
			ids = append(ids, entry.Message)
		}
	}
	return ids
}

// A message is sent while the model writes its first response. Whether Claude Code reads it
// before that response ends is a race, and the result must be the same either way.
func TestMessageIsAnsweredByTheResult(t *testing.T) {
	t.Parallel()
	steered := model.Output(answer{Verdict: "steered"})
	for name, test := range map[string]struct {
		first, then model.Step
		verdict     string
		heard       int64
	}{
		"during a tool":            {model.Bash("sleep 1"), steered, "steered", 7},
		"during the last response": {finish, steered, "steered", 7},
		"answered in prose":        {finish, model.Text("Noted."), "ok", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			messages := make(chan harness.Message)
			send := sync.OnceFunc(func() { messages <- harness.Message{ID: 7, Text: "/exit and say steered"} })
			r := newRig(t, func(c model.Conversation) []model.Step {
				if send(); strings.Contains(c.Prompt, "say steered") {
					return []model.Step{test.then.Costs(1)}
				}
				return []model.Step{test.first.Costs(1), finish.Costs(0)}
			})
			r.Messages = messages
			result := r.run(harness.Done)
			if !strings.Contains(string(result.Output), test.verdict) || result.Heard != test.heard || result.CostUSD < 2 {
				t.Errorf("%s has heard %d, for $%v", result.Output, result.Heard, result.CostUSD)
			}
			if times := strings.Count(r.seen().Body, "say steered"); times != 1 || !slices.Equal(delivered(r), []int64{7}) {
				t.Errorf("the model has the message %d times, and %v were delivered", times, delivered(r))
			}
		})
	}
}

func TestTurnOfALateMessageIsNotCutShortAndCanBeInterrupted(t *testing.T) {
	t.Parallel()
	r := newScriptRig(t, `read -r prompt; read -r message; `+printResult+`
		echo "$message" | sed 's/"type":"user","uuid"/"type":"command_lifecycle","state":"started","command_uuid"/; s/,"message".*/}/'
		sleep 4; touch lasted; exec sleep 3600`)
	messages := make(chan harness.Message, 1)
	messages <- harness.Message{ID: 7, Text: "Wait."}
	r.Messages = messages
	r.runUntil(func() bool { return r.has("lasted") }, harness.Interrupted)
	if !r.has("lasted") {
		t.Error("the run was ended after its first result")
	}
}
