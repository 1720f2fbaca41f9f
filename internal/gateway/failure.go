package gateway

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

// Failure is how a request to an upstream failed.
type Failure struct {
	// Status is 0 if the upstream did not answer, and 401 also if no credential could be had for it.
	// It is 200 for an error within a stream.
	Status int
	// Type and Code are the upstream's names for the error, and Message its words. They are masked, but not shortened.
	Type, Code, Message string
	// RetryAt is zero unless the upstream said when to come back.
	RetryAt time.Time
}

// ReadFailure reads an error in any of the forms that the providers use.
func ReadFailure(response *http.Response, body string) Failure {
	field := func(path string) string { return gjson.Get(body, path).String() }
	failure := Failure{
		Status: response.StatusCode, Type: field("error.type"), Code: field("error.code"),
		Message: cmp.Or(field("error.message"), field("0.error.message"), field("response.error.message"), field("message"), field("Message")),
	}
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 31); err == nil {
		failure.RetryAt = time.Now().Add(time.Duration(seconds) * time.Second)
	} else if at, err := http.ParseTime(after); err == nil {
		failure.RetryAt = at
	}
	return failure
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
