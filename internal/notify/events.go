package notify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// Event names a sort of news, as discord.mute lists them.
type Event string

// The events.
const (
	Claimed        Event = "claimed"
	Waiting        Event = "awaiting_approval"
	Reminder       Event = "reminder"
	BaseTrouble    Event = "base_trouble"
	CommandRefused Event = "command_refused"
	Approved       Event = "approved"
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
		Claimed, Waiting, Reminder, BaseTrouble, CommandRefused, Approved, PROpened, Reviewed, Fixed, Ready, MergeFailed,
		IssueFiled, NeedsHuman, Failed, Expired, Cancelled, Raised, Cleared, Held, Summary, Audited,
	}
}

const muteUnknown = "discord_mute_unknown"

// CheckMute reports the names in discord.mute that mute nothing, or nil if there are none.
func CheckMute(names []string) error {
	unknown := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.Contains(Events(), Event(strings.ToLower(name)))
	})
	if len(unknown) == 0 {
		return nil
	}
	return fmt.Errorf("there is no event %s; the events are %s", strings.Join(unknown, " or "), strings.Trim(fmt.Sprint(Events()), "[]"))
}

// ConfigChanged keeps a notice standing while discord.mute has a mistyped name.
func (n *Notifier) ConfigChanged(ctx context.Context) error {
	if err := CheckMute(n.config().Discord.Mute); err != nil {
		return n.RaiseNow(ctx, Notice{Code: muteUnknown, Title: "A name in discord.mute mutes nothing", Message: work.Sentence(err.Error())})
	}
	return n.ClearNow(ctx, muteUnknown, "", "")
}
