package notify

// The events of pull requests.
const (
	Reviewed    Event = "reviewed"
	Fixed       Event = "fixed"
	Ready       Event = "ready"
	MergeFailed Event = "failed_after_merge"
)
