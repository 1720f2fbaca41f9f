package flow

import (
	"context"
	"testing"
	"time"
)

func TestABeatThatAFreezeCutShortIsNoOutage(t *testing.T) {
	e := &Engine{lastBeat: time.Now().Add(-time.Minute)}
	_ = e.recordBeat(e.lastBeat.Add(beatEvery), 0, context.DeadlineExceeded)
	if silence := e.Silence(); silence != 0 {
		t.Errorf("silent for %s on waking", silence)
	}
	_ = e.recordBeat(time.Now(), 0, context.DeadlineExceeded)
	if silence := e.Silence(); silence < time.Minute {
		t.Errorf("silent for %s after a fresh try", silence)
	}
	_ = e.recordBeat(e.lastBeat.Add(beatEvery), 0, context.DeadlineExceeded)
	if e.Silence() == 0 {
		t.Error("an older try that failed late ended the silence")
	}
}
