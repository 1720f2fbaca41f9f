package gateway

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/tidwall/gjson"
)

// Failure is how a request to an upstream failed.
type Failure struct {
	// Status is 0 if the upstream did not answer, and 401 also if no credential could be had for it.
	// It is 200 for an error within a stream.
	Status int
	// Type is the upstream's name for the error, and Message its words. They are masked, but not shortened.
	Type, Message string
	// Header is nil if the upstream did not answer. It is not masked.
	Header http.Header
}

// ReadFailure reads an error in any of the forms that the providers use.
func ReadFailure(response *http.Response, body string) Failure {
	field := func(path string) string { return gjson.Get(body, path).String() }
	return Failure{
		Status: response.StatusCode, Header: response.Header, Type: field("error.type"),
		Message: cmp.Or(field("error.message"), field("0.error.message"), field("response.error.message"), field("message"), field("Message")),
	}
}

// failureOf describes a request that got no reply, and chooses the status that the agent is given.
func failureOf(err error) (_ Failure, status int) {
	if _, noCredential := errors.AsType[*CredentialError](err); noCredential {
		return Failure{Status: http.StatusUnauthorized, Type: "authentication_error", Message: "factory could not " + err.Error()}, http.StatusUnauthorized
	}
	status = http.StatusBadGateway
	if errors.Is(err, errSilent) {
		status = http.StatusGatewayTimeout
	}
	return Failure{Type: "api_error", Message: "factory got no reply from the upstream: " + err.Error()}, status
}

// refuse answers a request that would fare no better if it were repeated.
func refuse(w http.ResponseWriter, status int, kind, message string) {
	w.Header().Set("X-Should-Retry", "false")
	writeError(w, status, kind, message)
}

// writeError uses a form that the clients of Anthropic, AWS and OpenAI all read.
func writeError(w http.ResponseWriter, status int, kind, message string) {
	type problem struct {
		Type    string   `json:"type"`
		Message string   `json:"message"`
		Error   *problem `json:"error,omitempty"`
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(problem{"error", message, &problem{Type: kind, Message: message}}) // the agent may have left
}
