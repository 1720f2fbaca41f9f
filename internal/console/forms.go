package console

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

const (
	// onceField holds the key of the page that a form was on.
	onceField = "once"
	formLife  = 24 * time.Hour
)

// postingForm matches only the templates' own forms, since all other text is escaped or sanitised.
var postingForm = regexp.MustCompile(`<form [^>]*method="post"[^>]*>`)

// withOnceKey gives every form of a page the key by which a second press is known.
func withOnceKey(page []byte) []byte {
	return postingForm.ReplaceAll(page, fmt.Appendf(nil, `$0<input type="hidden" name=%q value=%q>`, onceField, rand.Text()))
}

// action is what a form does. It returns the path to go on to.
type action func(*visit) (next string, err error)

// act runs a form's action and goes on. If the action is turned down, page is shown with the reason.
func (c *Console) act(do action, page handler) handler {
	return func(v *visit) error {
		next, err := c.once(v, do)
		if errors.Is(err, errSignedOut) {
			return err
		}
		if err != nil {
			v.problem = c.problemOf(err)
			return page(v)
		}
		http.Redirect(v.out, v.Request, next, http.StatusSeeOther)
		return nil
	}
}

// once runs an action, unless the same form was already sent with the same values.
// In that case it returns the path that the first press led to.
func (c *Console) once(v *visit, do action) (string, error) {
	if v.field(onceField) == "" || v.viewer.Name == "" { // a stranger stores nothing
		return do(v)
	}
	// A second press makes the browser drop the first request, which must not stop halfway.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(v.Context()), deadline)
	defer cancel()
	lasting := *v
	lasting.Request = v.WithContext(ctx)

	key := hash(fmt.Sprintf("%q %q %q", v.viewer.Name, v.URL.Path, v.PostForm.Encode()))
	if ledTo, err := c.awaitTurn(v.Context(), key); err != nil || ledTo != "" {
		return ledTo, err
	}
	next, err := do(&lasting)
	// If either write is lost, a second press is told that the outcome is unknown.
	if err != nil {
		_ = c.DB.ForgetForm(ctx, key)
	} else {
		_ = c.DB.FinishForm(ctx, key, next)
	}
	return next, err
}

// awaitTurn returns where an earlier press led, or "" if this press is the one that acts.
func (c *Console) awaitTurn(ctx context.Context, key []byte) (ledTo string, err error) {
	giveUp := time.After(deadline / 2)
	for {
		if begun, err := c.DB.BeginForm(ctx, key, formLife); err != nil || begun > 0 {
			return "", err
		}
		if ledTo, err = c.DB.FormLedTo(ctx, key); ledTo != "" || err != nil && !db.Missing(err) {
			return ledTo, err
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-giveUp:
			return "", &problem{http.StatusConflict, "This was sent before, and it is unknown what came of it. Look at the page before you send it again."}
		}
	}
}
