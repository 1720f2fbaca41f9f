package notify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

const muteUnknown = "discord_mute_unknown"

// Events lists every event, those that other packages declare included.
func Events() []Event {
	return []Event{
		Claimed, Waiting, "reminder", "command_refused", Approved, PROpened, "reviewed", "fixed", "ready", "failed_after_merge",
		"issue_filed", NeedsHuman, Failed, Expired, Cancelled, Raised, Cleared, Held, "daily_summary", "audited",
	}
}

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
