package harness

import (
	"net/http"
	"slices"
)

// IsOutage reports whether an outcome says nothing about the task, since any other run would have met it too.
func (o Outcome) IsOutage() bool {
	return slices.Contains([]Outcome{UsageLimit, Overage, AccountBlocked, CredentialRefused, APIUnavailable, Outdated}, o)
}

// OutcomeOfStatus is what the status of a failed request says by itself. It is 0 if there was no answer.
func OutcomeOfStatus(status int) Outcome {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return CredentialRefused
	case status == http.StatusPaymentRequired:
		return AccountBlocked
	case status == http.StatusNotFound:
		return BadModel
	case status == http.StatusRequestEntityTooLarge:
		return PromptTooLong
	case status == 0, status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return APIUnavailable
	}
	return Crashed // a request that the API rejects is not mended by waiting
}

// confirms reports whether an outage that the agent has reported can be believed. Once the model has
// answered, a command may have run and forged the report, so the gateway must have seen the outage too.
func (e Ending) confirms(outage Outcome) bool {
	switch {
	case e.Usage == Usage{}:
		return true
	case e.Upstream == nil, e.Upstream.Status == http.StatusForbidden: // a command gets that by asking for a model that is closed
		return false
	case outage == UsageLimit:
		return e.Upstream.Status == http.StatusTooManyRequests
	case e.Upstream.Status == http.StatusOK: // an error within a stream
		return outage == APIUnavailable
	}
	return outage == OutcomeOfStatus(e.Upstream.Status)
}
