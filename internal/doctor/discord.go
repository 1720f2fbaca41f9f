package doctor

import (
	"context"
	"net/http"

	"github.com/atelier-works/factory/internal/notify"
)

// discord reads the webhook, which posts nothing.
func (e *exam) discord(ctx context.Context) Verdict {
	if e.Secrets.DiscordWebhookURL.IsZero() {
		if e.Config.Approval.Links {
			return warning("approval.links is on, but no message carries them", "set DISCORD_WEBHOOK_URL")
		}
		return ok("off; set DISCORD_WEBHOOK_URL to hear when factory needs you")
	}
	const remedy = "copy DISCORD_WEBHOOK_URL from the channel's settings, under Integrations, Webhooks"
	status, err := get(ctx, e.Secrets.DiscordWebhookURL.Reveal(), nil)
	switch {
	case err != nil:
		return failed("reach the webhook: "+err.Error(), "check the network, or "+remedy)
	case status == http.StatusUnauthorized || status == http.StatusNotFound:
		return failed("the webhook does not exist", remedy)
	case status != http.StatusOK:
		return warning("the webhook answered "+statusText(status), "try again later")
	}
	if err := notify.CheckMute(e.Config.Discord.Mute); err != nil {
		return warning(err.Error(), "correct discord.mute")
	}
	return ok("the webhook exists")
}
