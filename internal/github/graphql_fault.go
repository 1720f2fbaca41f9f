package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// graphFault is an entry of a GraphQL answer's errors, with the type and the
// path that githubv4 drops.
type graphFault struct {
	Type    string            `json:"type"`
	Message string            `json:"message"`
	Path    []json.RawMessage `json:"path"`
	// Extensions has a code, in place of a type, when the query does not fit the schema.
	Extensions struct {
		Code string `json:"code"`
	} `json:"extensions"`
}

// field returns the top-level field that the fault belongs to, if any.
func (f graphFault) field() string {
	if len(f.Path) == 0 {
		return ""
	}
	return strings.Trim(string(f.Path[0]), `"`)
}

func (f graphFault) outsideSchema() bool {
	codes := []string{"undefinedField", "undefinedType", "argumentNotAccepted", "argumentLiteralsIncompatible", "variableRequiresValidType"}
	return slices.Contains(codes, f.Extensions.Code) || mentions(f.Message, "doesn't exist on type")
}

func (r *route) classifyFault(fault graphFault, header http.Header) error {
	message := r.hub.quote(fault.Message)
	switch {
	case fault.Type == "NOT_FOUND":
		return ErrNotFound
	case strings.HasPrefix(fault.Type, "RATE_LIMIT"), mentions(message, "rate limit"):
		return r.key.meter.limited(header, cmp.Or(message, "rate limit exceeded"), r.hub.now())
	case mentions(message, "was archived"):
		return ErrArchived
	case fault.Type == "FORBIDDEN", fault.Type == "INSUFFICIENT_SCOPES":
		return &ForbiddenError{Message: message, Permissions: r.hub.acceptedPermissions(header)}
	case fault.outsideSchema():
		return fmt.Errorf("%w (%s)", ErrUnsupported, message)
	case fault.Type == "UNPROCESSABLE":
		return &InvalidError{Messages: []string{message}}
	}
	tooHeavy := fault.Type == "RESOURCE_LIMITS_EXCEEDED" || fault.Type == "MAX_NODE_LIMIT_EXCEEDED" ||
		mentions(message, "timeout") || mentions(message, "timed out") || mentions(message, "in time")
	return &UnavailableError{Timeout: tooHeavy, OutcomeUnknown: r.mutation, Err: errors.New(message)}
}

// fieldError is a classified fault of one top-level field, or of the whole query.
type fieldError struct {
	field string
	err   error
}

// noteFaults keeps an answer's errors, and fails it if it has no data to offer.
func (r *route) noteFaults(body []byte, header http.Header) error {
	var answer struct {
		Data   *struct{}    `json:"data"`
		Errors []graphFault `json:"errors"`
	}
	if err := json.Unmarshal(body, &answer); err != nil {
		return unavailable(err, r.mutation)
	}
	r.faults = nil
	for _, fault := range answer.Errors {
		err := r.classifyFault(fault, header)
		if is[*RateLimitError](err) {
			return err
		}
		r.faults = append(r.faults, fieldError{field: fault.field(), err: err})
	}
	if answer.Data != nil {
		return nil
	}
	err := r.firstFault(unavailable(errors.New("the answer has no data"), r.mutation))
	r.faults = nil
	return err
}

// firstFault prefers the classified fault to githubv4's own account of it.
func (r *route) firstFault(err error) error {
	if len(r.faults) > 0 {
		return r.faults[0].err
	}
	return err
}
