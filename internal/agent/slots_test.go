package agent

import (
	"strings"
	"testing"
	"testing/synctest"
)

func TestRankedWorkGoesFirstAndTheRestGetEveryFourthSlot(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s, order := &slots{}, make(chan string, 20)
		wait := func(name string, at position) {
			go func() {
				if s.acquire(t.Context(), at) == nil {
					order <- name
				}
			}()
			synctest.Wait()
		}
		wait("draft", position{priority: 4})
		wait("fix", position{priority: 1})
		wait("second", position{rank: 2, priority: 1})
		for range 10 {
			wait("first", position{rank: 1, priority: 4})
		}
		var got []string
		for range 13 {
			s.release()
			got = append(got, <-order)
		}
		if want := "first first first draft first first first fix first first first second first"; strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	})
}
