package work

// Stop is the one way to end an item short: an error with a known cause, and
// what a person can do about it. A step or a stage returns it like any other.
type Stop struct {
	Status Status `json:"status"` // a stopped status, or Cancelled
	Reason Reason `json:"reason"`
	Retry  Retry  `json:"retry,omitempty"`
	// AfterTries gives the step all its tries first, for a cause that may pass by itself.
	AfterTries bool `json:"-"`
}

// Retry is what `factory retry` does after a Stop.
type Retry string

const (
	// AtStep keeps what the finished steps found, and runs the stopped one again.
	AtStep Retry = ""
	// Afresh runs the stage from the top, for a remedy that changes what an earlier step has read.
	Afresh Retry = "afresh"
)

// Unreachable is the code of the Stop for what GitHub does not show to factory's credential.
const Unreachable = "repository_unreachable"

// NewStop returns a Stop that takes effect at once.
func NewStop(status Status, retry Retry, code, message, next string) *Stop {
	return &Stop{Status: status, Retry: retry, Reason: Reason{Code: code, Message: message, Next: next}}
}

func (s *Stop) Error() string { return s.Reason.Message }
