package gateway

import (
	"errors"
	"fmt"
	"io"
	"net/http"
)

// MaxRequest is the most bytes that a request's body may have. Anthropic's API takes no more.
const MaxRequest = 32 << 20

// serve decides whether a request may pass.
func (p *Pass) serve(w http.ResponseWriter, r *http.Request) {
	p.serving.RLock()
	defer p.serving.RUnlock()
	if p.open.Err() != nil || !p.presentedIn(r.Header) {
		refuse(w, http.StatusUnauthorized, "authentication_error", "This is not the run's placeholder.")
		return
	}
	select {
	case p.places <- struct{}{}:
		defer func() { <-p.places }()
	case <-p.open.Done():
		return
	}
	body, err := readBody(w, r)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuse(w, http.StatusRequestEntityTooLarge, "request_too_large", fmt.Sprintf("factory passes on no request of more than %d MiB.", MaxRequest>>20))
		return
	} else if err != nil {
		refuse(w, http.StatusBadRequest, "invalid_request_error", "The request was cut short.")
		return
	}
	switch call, ok := p.upstream.Route(r, body); {
	case !ok:
		refuse(w, http.StatusNotFound, "not_found_error", "factory does not pass on this request.")
	case call.Model == "":
		p.relay(w, r, call, body, nil)
	default:
		p.servePaid(w, r, call, body)
	}
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	switch {
	case r.ContentLength > MaxRequest:
		return nil, &http.MaxBytesError{Limit: MaxRequest}
	case r.ContentLength < 0:
		return io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequest))
	}
	body := make([]byte, r.ContentLength)
	_, err := io.ReadFull(r.Body, body)
	return body, err
}

func (p *Pass) servePaid(w http.ResponseWriter, r *http.Request, call Call, body []byte) {
	if p.upstream.Guess == nil && !p.upstream.hasPrice(p.terms.Prices, call.Model) {
		refuse(w, http.StatusBadRequest, "invalid_request_error", fmt.Sprintf("The model %q has no price. Add it to prices in factory's config.", call.Model))
		return
	}
	entry, admitted := p.ledger.admit()
	if !admitted {
		refuse(w, http.StatusPaymentRequired, "budget_cap", fmt.Sprintf("This run has reached its cap of $%.2f.", p.terms.CapUSD))
		return
	}
	defer p.ledger.close(entry)
	if r.Context().Err() == nil { // the agent may have left during the wait
		p.relay(w, r, call, body, &meter{pass: p, entry: entry, asked: call.Model, requestSize: len(body)})
	}
}
