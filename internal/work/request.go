package work

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"
)

// RequestKind is what an approval request is about.
type RequestKind string

// The kinds of approval request.
const (
	RequirementsRequest RequestKind = "requirements"
	ChangeRequest       RequestKind = "change"
	StepRequest         RequestKind = "step"
	ProposalRequest     RequestKind = "issue_proposal"
)

// RequestStatus is the state of an approval request.
type RequestStatus string

// The statuses of an approval request.
const (
	RequestPending   RequestStatus = "pending"
	RequestApproved  RequestStatus = "approved"
	RequestRejected  RequestStatus = "rejected"
	RequestExpired   RequestStatus = "expired"
	RequestCancelled RequestStatus = "cancelled"
)

// RequestStatuses lists every status of an approval request.
func RequestStatuses() []RequestStatus {
	return []RequestStatus{RequestPending, RequestApproved, RequestRejected, RequestExpired, RequestCancelled}
}

// Request is a question for a person.
type Request struct {
	Kind    RequestKind     `json:"kind"`
	Key     string          `json:"key"`           // unique within the item
	Summary string          `json:"summary"`       // enough for a chat message
	Body    string          `json:"body"`          // Markdown: all that the person is shown
	Payload json.RawMessage `json:"payload"`       // the same as data: a Draft, for requirements
	TTL     time.Duration   `json:"ttl,omitempty"` // 0 is approval.ttl
}

// Digest identifies exactly what the person is shown.
func (r Request) Digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", r.Kind, r.Summary, r.Body, r.Payload))
	return hex.EncodeToString(sum[:])
}
