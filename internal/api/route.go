package api

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/view"
)

const (
	maxBodyBytes = 1 << 20
	deadline     = 30 * time.Second
	jsonType     = "application/json"
)

// none is the body of a request that has none.
type none struct{}

// operation is what the OpenAPI document says of a route.
type operation struct {
	method, path, summary string
	parameters            []parameter
	in, out               reflect.Type // out is nil for a stream
	contentType           string
}

// with documents the parameters that the route reads from the query and the headers.
func (o *operation) with(parameters ...parameter) *operation {
	o.parameters = append(o.parameters, parameters...)
	return o
}

// queueable is a reply that may tell of work that is accepted but not done.
type queueable interface{ queued() bool }

// route adds a route whose body is decoded into In and whose reply is Out.
func route[In, Out any](a *API, method, path, summary string, handle func(*request, In) (Out, error)) *operation {
	op := stream(a, method, path, summary, jsonType, func(w http.ResponseWriter, r *request) error {
		ctx, cancel := context.WithTimeout(r.Context(), deadline)
		defer cancel()
		control := http.NewResponseController(w)
		_ = control.SetReadDeadline(time.Now().Add(deadline))
		_ = control.SetWriteDeadline(time.Now().Add(2 * deadline))

		in, err := decode[In](http.MaxBytesReader(w, r.Body, maxBodyBytes))
		if err != nil {
			return err
		}
		_ = control.SetReadDeadline(time.Time{}) // once it passes, it would end the connection's later requests
		out, err := handle(&request{Request: r.WithContext(ctx)}, in)
		if err != nil {
			return err
		}
		status := http.StatusOK
		if result, ok := any(out).(queueable); ok && result.queued() {
			status = http.StatusAccepted
		}
		reply(w, status, out)
		return nil
	})
	op.in, op.out = reflect.TypeFor[In](), reflect.TypeFor[Out]()
	return op
}

// stream adds a route that writes its own reply and sets its own deadlines. It
// may return an error only while it has written nothing.
func stream(a *API, method, path, summary, contentType string, handle func(http.ResponseWriter, *request) error) *operation {
	a.mux.HandleFunc(method+" "+Prefix+path, func(w http.ResponseWriter, r *http.Request) {
		// A filter that is dropped silently would match everything.
		if _, err := url.ParseQuery(r.URL.RawQuery); err != nil {
			a.fail(w, invalid("query", err.Error()))
			return
		}
		if err := handle(w, &request{Request: r}); err != nil {
			a.fail(w, err)
		}
	})
	op := &operation{method: method, path: path, summary: summary, in: reflect.TypeFor[none](), contentType: contentType}
	a.operations = append(a.operations, op)
	return op
}

// paged is the handler of a list that has pages and no filter.
func paged[Out any](list func(context.Context, view.Page) (Out, error)) func(*request, none) (Out, error) {
	return func(r *request, _ none) (out Out, err error) {
		page := r.page()
		if r.err != nil {
			return out, r.err
		}
		return list(r.Context(), page)
	}
}

// byID runs do with the id in the path, and answers 404 if do finds no such row.
func byID[Out any](r *request, what string, do func(id int64) (Out, error)) (out Out, err error) {
	id := r.id()
	if r.err != nil {
		return out, r.err
	}
	out, err = do(id)
	if db.Missing(err) {
		err = &problem{http.StatusNotFound, "not_found", fmt.Sprintf("id: there is no %s %d", what, id)}
	}
	return out, err
}
