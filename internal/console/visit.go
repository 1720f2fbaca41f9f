package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

const (
	// maxFormBytes holds GitHub's longest issue in Japanese, at nine bytes a character.
	maxFormBytes = 1 << 20
	deadline     = 30 * time.Second
)

// visit is one request, and what is known of its sender.
type visit struct {
	*http.Request
	out    http.ResponseWriter
	viewer viewer
	// problem is why a form was turned down. Its page is shown again, with what was typed.
	problem *problem
	live    liveness
}

type handler func(*visit) error

func anyone(*visit) error { return nil }

// problem is an error in words for the person who met it.
type problem struct {
	Status  int
	Message string
}

func (p *problem) Error() string { return p.Message }

func invalid(message string) error { return &problem{http.StatusBadRequest, message} }

// errNotFound also answers for what the viewer may not see, so that the two cannot be told apart.
var errNotFound = &problem{http.StatusNotFound, "There is no such page, or it is not yours to see."}

// serve runs handle for those whom admit lets in.
func (c *Console) serve(admit, handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), deadline)
		defer cancel()
		control := http.NewResponseController(w)
		_ = control.SetReadDeadline(time.Now().Add(deadline))
		_ = control.SetWriteDeadline(time.Now().Add(2 * deadline))

		v := &visit{Request: r.WithContext(ctx), out: w}
		err := cmp.Or(admit(v), v.readForm()) // read either way, so that what was written can be given back
		if err == nil {
			// If it ran out under a stream, it would cancel every later request on the connection.
			_ = control.SetReadDeadline(time.Time{})
			err = handle(v)
		}
		if errors.Is(err, errSignedOut) {
			v.problem = &problem{Status: http.StatusUnauthorized}
			err = c.signInPage(v)
		}
		if err != nil {
			c.fail(v, err)
		}
	})
}

func (v *visit) readForm() error {
	v.Body = http.MaxBytesReader(v.out, v.Body, maxFormBytes)
	err := v.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return &problem{http.StatusRequestEntityTooLarge, "That is too much text. Go back and shorten it."}
	}
	if err != nil {
		return invalid("The request could not be read. Go back and try again.")
	}
	return nil
}

func (c *Console) fail(v *visit, err error) {
	p := c.problemOf(err)
	v.problem, v.live = &problem{Status: p.Status}, liveness{}
	if err := show(c, v, "message", http.StatusText(p.Status), p.Message); err != nil {
		http.Error(v.out, p.Message, p.Status)
	}
}

func (c *Console) problemOf(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if refusal, ok := errors.AsType[*work.Refusal](err); ok {
		return &problem{http.StatusConflict, c.Masker.Mask(work.Sentence(onPage(refusal.Message)))}
	}
	switch {
	case db.Missing(err):
		return errNotFound
	case errors.Is(err, approval.ErrUnverified):
		return &problem{http.StatusServiceUnavailable, work.Sentence(approval.ErrUnverified.Error())}
	case db.Unavailable(err) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled):
		return &problem{http.StatusServiceUnavailable, "The database did not answer. Try again in a moment."}
	}
	c.Log.Error("A Console request failed", "error", err)
	return &problem{http.StatusInternalServerError, "Something went wrong. The daemon's log says what."}
}

// id is the number in the path, or 0, which names nothing.
func (v *visit) id() int64 { return number(v.PathValue("id")) }

func number(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 53)
	if err != nil {
		return 0
	}
	return max(n, 0)
}

// field is what was typed into a form, with the line ends that browsers add undone.
func (v *visit) field(name string) string {
	return strings.TrimSpace(strings.ReplaceAll(v.PostForm.Get(name), "\r\n", "\n"))
}

// back is the page that a form asks to return to, or else the given one.
func (v *visit) back(otherwise string) string { return localPath(cmp.Or(v.field("back"), otherwise)) }

func (v *visit) status() int { return cmp.Or(v.problem, &problem{Status: http.StatusOK}).Status }

func (v *visit) send(contentType string, content []byte) {
	v.out.Header().Set("Content-Type", contentType)
	v.out.WriteHeader(v.status())
	_, _ = v.out.Write(content) // only a client that has left makes this fail
}

func (v *visit) download(name string, content []byte) error {
	v.out.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", name))
	v.send("application/octet-stream", content)
	return nil
}

func itemPath(id int64) string { return fmt.Sprintf("/items/%d", id) }
