package console

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

type deadlineRecorder struct {
	*httptest.ResponseRecorder
	read time.Time
}

func (r *deadlineRecorder) SetReadDeadline(t time.Time) error {
	r.read = t
	return nil
}

// net/http takes a read deadline that passes during a handler for the end of the
// connection, and yet goes on serving it, with a cancelled context.
func TestTheReadDeadlineCoversOnlyTheForm(t *testing.T) {
	out := &deadlineRecorder{ResponseRecorder: httptest.NewRecorder()}
	var beforeForm, afterForm time.Time
	admit := func(*visit) error { beforeForm = out.read; return nil }
	handle := func(*visit) error { afterForm = out.read; return nil }
	New(Options{}).serve(admit, handle).ServeHTTP(out, httptest.NewRequest(http.MethodGet, "/live", nil))
	if beforeForm.IsZero() || !afterForm.IsZero() {
		t.Errorf("the deadline is %v before the form and %v after it; want one, and then none", beforeForm, afterForm)
	}
}
