package flow

import (
	"cmp"
	"time"

	"github.com/atelier-works/factory/internal/work"
)

// Policy is a step's own limits. A zero field means the default.
type Policy struct {
	Tries   int           // the default is 3
	Timeout time.Duration // for one try; the default is 30 minutes, which a first fetch may need
	// Retry overrides that of any Stop in which the step ends.
	Retry work.Retry
}

// apply gives a step's failure the Stop that the policy asks for.
func (p Policy) apply(failure *Failure) *Failure {
	if failure.Details != nil {
		stop := *failure.Details
		stop.Retry = cmp.Or(p.Retry, stop.Retry)
		failure.Details = &stop
	}
	return failure
}

// Unhurried is for a step that keeps its own time, as agents and checks do.
var Unhurried = Policy{Timeout: 7 * 24 * time.Hour}

// policyOf returns the policy that a step was given, if any, with the defaults filled in.
func policyOf(policies []Policy) Policy {
	policy := cmp.Or(policies...)
	policy.Tries, policy.Timeout = cmp.Or(policy.Tries, 3), cmp.Or(policy.Timeout, 30*time.Minute)
	return policy
}
