package claude_test

import (
	"testing"

	"github.com/atelier-works/factory/internal/harness"
)

func TestTurnOfALateMessageIsNotCutShortAndCanBeInterrupted(t *testing.T) {
	t.Parallel()
	r := newScriptRig(t, `read -r prompt; read -r message; `+printResult+`
		echo "$message" | sed 's/"type":"user","uuid"/"type":"command_lifecycle","state":"started","command_uuid"/; s/,"message".*/}/'
		sleep 4; touch lasted; exec sleep 3600`)
	messages := make(chan harness.Message, 1)
	messages <- harness.Message{ID: 7, Text: "Wait."}
	r.Messages = messages
	r.RunUntil(func() bool { return r.Has("lasted") }, harness.Interrupted)
	if !r.Has("lasted") {
		t.Error("the run was ended after its first result")
	}
}
