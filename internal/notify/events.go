package notify

// Event names a sort of news, as the lists under mute spell it.
type Event string

// The events.
const (
	Claimed        Event = "claimed"
	Waiting        Event = "awaiting_approval"
	Reminder       Event = "reminder"
	BaseTrouble    Event = "base_trouble"
	CommandRefused Event = "command_refused"
	Approved       Event = "approved"
	Finished       Event = "finished"
	PROpened       Event = "pr_open"
	Reviewed       Event = "reviewed"
	Fixed          Event = "fixed"
	Ready          Event = "ready"
	MergeFailed    Event = "failed_after_merge"
	IssueFiled     Event = "issue_filed"
	NeedsHuman     Event = "needs_human"
	Failed         Event = "failed"
	Expired        Event = "expired"
	Cancelled      Event = "cancelled"
	Raised         Event = "notice"
	Cleared        Event = "notice_cleared"
	Held           Event = "hold"
	Summary        Event = "daily_summary"
	Audited        Event = "audited"
)

// Events lists every event.
func Events() []Event {
	return []Event{
		Claimed, Waiting, Reminder, BaseTrouble, CommandRefused, Approved, Finished, PROpened, Reviewed, Fixed, Ready, MergeFailed,
		IssueFiled, NeedsHuman, Failed, Expired, Cancelled, Raised, Cleared, Held, Summary, Audited,
	}
}
