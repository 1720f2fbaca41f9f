package github

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const maxMessage = 500

// errorBody is the body of a REST error.
type errorBody struct {
	Message string   `json:"message"`
	Errors  []detail `json:"errors"`
}

// detail is an entry of an errorBody, which arrives as a string or as an object.
type detail string

func (d *detail) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(d)) == nil {
		return nil
	}
	var entry struct{ Message, Field, Code string }
	err := json.Unmarshal(data, &entry)
	*d = detail(cmp.Or(entry.Message, strings.TrimSpace(entry.Field+" "+entry.Code)))
	return err
}

// quote makes a server's text fit for an error.
func (h *Hub) quote(text string) string {
	text = h.masker.Mask(text)
	if len(text) > maxMessage {
		text = strings.ToValidUTF8(text[:maxMessage], "") + "…"
	}
	return strings.Join(strings.Fields(text), " ")
}

// classify turns an answer with an error status into its error.
func (r *route) classify(resp *http.Response, body []byte, write bool) error {
	var said errorBody
	_ = json.Unmarshal(body, &said) // a proxy's error page has only its status to offer
	status := resp.StatusCode
	message := r.hub.quote(cmp.Or(said.Message, http.StatusText(status)))

	switch {
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		return &UnavailableError{
			// A GraphQL query that runs out of time is answered with 502.
			Timeout:        status == http.StatusGatewayTimeout || (r.graph && status == http.StatusBadGateway),
			OutcomeUnknown: write,
			Err:            fmt.Errorf("%d %s", status, message),
		}
	case status == http.StatusTooManyRequests, status == http.StatusForbidden && throttled(resp.Header, message):
		return r.key.meter.limited(resp.Header, message, r.hub.now())
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%w (%s)", ErrTokenRefused, message)
	case status == http.StatusNotFound && mentions(message, "label does not exist"):
		return ErrLabelAbsent
	case status == http.StatusNotFound:
		return ErrNotFound
	case status == http.StatusGone && !r.graph:
		return fmt.Errorf("%w (%s)", errGoneOrRetired, message)
	case status == http.StatusGone, status == http.StatusUnavailableForLegalReasons:
		return fmt.Errorf("%w (%s)", ErrGone, message)
	case mentions(message, "was archived"):
		return ErrArchived
	case status == http.StatusForbidden && write && saysLocked(message):
		return fmt.Errorf("%w (%s)", ErrLocked, message)
	case status == http.StatusForbidden:
		return &ForbiddenError{Message: message, Permissions: r.hub.acceptedPermissions(resp.Header)}
	}
	invalid := &InvalidError{Messages: []string{message}}
	for _, entry := range said.Errors {
		invalid.Messages = append(invalid.Messages, r.hub.quote(string(entry)))
	}
	switch said := strings.Join(invalid.Messages, "; "); {
	case mentions(said, "submitted too quickly"): // a secondary limit that comes as a 422
		return r.key.meter.limited(resp.Header, "secondary", r.hub.now())
	case mentions(said, "one pending review"):
		return ErrReviewPending
	case saysLocked(said):
		return fmt.Errorf("%w (%s)", ErrLocked, said)
	}
	return invalid
}

// saysLocked knows GitHub's words for a lock, an interaction limit, a block, and a conversation that is full.
func saysLocked(message string) bool {
	phrases := []string{"issue is locked", "lock prevents", "interactions on this", "user is blocked", "commenting is disabled"}
	return slices.ContainsFunc(phrases, func(phrase string) bool { return mentions(message, phrase) })
}

func throttled(header http.Header, message string) bool {
	return header.Get("Retry-After") != "" || header.Get("X-Ratelimit-Remaining") == "0" ||
		mentions(message, "rate limit") || mentions(message, "abuse")
}

func (h *Hub) acceptedPermissions(header http.Header) string {
	return h.quote(strings.ReplaceAll(header.Get("X-Accepted-Github-Permissions"), ";", " or "))
}
