package workspace

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
)

func TestBackground(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		b := NewBackground(slog.New(slog.NewTextHandler(&log, nil)))
		events, fail := make(chan string, 10), make(chan error)
		start := func(itemID int64, name string, fail <-chan error) {
			b.Go(itemID, func(ctx context.Context) error {
				events <- name
				select {
				case err := <-fail:
					return err
				case <-ctx.Done():
					events <- name + " stopped"
					return ctx.Err()
				}
			})
		}
		happened := func(want ...string) {
			t.Helper()
			synctest.Wait()
			var got []string
			for len(events) > 0 {
				got = append(got, <-events)
			}
			equal(t, "events", got, want)
		}

		start(1, "first", fail)
		start(1, "second", nil)
		start(1, "third", nil)
		happened("first")
		start(2, "other", nil)
		happened("other")
		fail <- errors.New("no room")
		happened("second")
		b.stop(1)
		happened("second stopped", "third", "third stopped")
		equal(t, "items with a job", []bool{b.Has(1), b.Has(2)}, []bool{false, true})
		b.Close()
		start(3, "late", nil)
		happened("other stopped")
		if logged := log.String(); strings.Count(logged, "\n") != 1 || !strings.Contains(logged, "no room") {
			t.Errorf("logged %q, want only the job that failed", logged)
		}
	})
}
