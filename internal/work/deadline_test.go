package work_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/atelier-works/factory/internal/work"
)

func TestADeadlineGrowsWhileBytesArrive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		// 2,000 bytes arrive in each of the first ten seconds.
		size := func() int64 { return 2000 * int64(min(time.Since(began), 10*time.Second)/time.Second) }
		ctx, cancel := work.Deadline{Base: 5 * time.Second, Rate: 1000}.Context(t.Context(), size)
		defer cancel()
		<-ctx.Done()
		if took := time.Since(began); took != 25*time.Second || !errors.Is(context.Cause(ctx), work.ErrOverdue) {
			t.Errorf("it ended after %s with %v", took, context.Cause(ctx))
		}
	})
}
