package github

import "encoding/json"

type ruleJSON struct {
	Type       string          `json:"type"`
	Parameters json.RawMessage `json:"parameters,omitempty"`
}

type pullRuleJSON struct {
	Approvals      int  `json:"required_approving_review_count"`
	DismissStale   bool `json:"dismiss_stale_reviews_on_push"`
	ResolveThreads bool `json:"required_review_thread_resolution"`
	CodeOwners     bool `json:"require_code_owner_review"`
	LastPush       bool `json:"require_last_push_approval"`
}

type checksRuleJSON struct {
	Checks []contextJSON `json:"required_status_checks"`
	Strict bool          `json:"strict_required_status_checks_policy"`
}

type contextJSON struct {
	Context string `json:"context"`
}

type deploymentsRuleJSON struct {
	Environments []string `json:"required_deployment_environments"`
}
