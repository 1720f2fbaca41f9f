package gitwt

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/work"
)

func TestAServerThatHangsHasStalled(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	o.start(files{"a": ""})
	stalls := func() error {
		t.Helper()
		_, err := o.store.Fetch(t.Context(), o.remote)
		if _, stalled := errors.AsType[*work.Stalled](err); !stalled || !errors.Is(err, ErrUnavailable) {
			t.Errorf("the fetch ended with %v", err)
		}
		return err
	}
	o.on(func(_ http.ResponseWriter, r *http.Request) bool {
		<-r.Context().Done()
		return true
	})
	o.store.stall = time.Second
	o.is(stalls(), ErrUnavailable)

	o.store.stall, o.store.deadline = time.Hour, work.Deadline{Base: time.Second, Rate: 1 << 30}
	o.is(stalls(), work.ErrOverdue)
}
