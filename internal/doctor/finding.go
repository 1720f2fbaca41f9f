package doctor

import (
	"cmp"

	"github.com/atelier-works/factory/internal/work"
)

// Status is how a check came out.
type Status string

// The statuses. factory works despite a warning.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Finding is the result of one check.
type Finding struct {
	Check string `json:"check"`
	Repo  string `json:"repo,omitempty"`
	Verdict
}

// Verdict is what was found and, unless all is well, what to do about it.
type Verdict struct {
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
	Output string `json:"output,omitempty"` // what matters of a failed command's output
	// Seconds is how long a setup command or a check took.
	Seconds float64 `json:"seconds,omitempty"`
}

func ok(detail string) Verdict { return Verdict{Status: OK, Detail: detail} }

func warning(detail, remedy string) Verdict {
	return Verdict{Status: Warning, Detail: detail, Remedy: remedy}
}

func failed(detail, remedy string) Verdict {
	return Verdict{Status: Failed, Detail: detail, Remedy: remedy}
}

// failedWith gives an error that has no remedy of its own the given one.
func failedWith(err error, remedy string) Verdict {
	cause, own := work.CauseAndRemedy(err)
	return failed(cause, cmp.Or(own, remedy))
}
