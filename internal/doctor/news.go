package doctor

import (
	"context"
	"errors"
	"net/http"

	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/notify/events"
	"github.com/atelier-works/factory/internal/notify/slack"
	"github.com/atelier-works/factory/internal/work"
)

// discord reads the webhook, which posts nothing.
func (e *exam) discord(ctx context.Context) Verdict {
	service := notify.Discord()
	if e.Secrets.DiscordWebhookURL.IsZero() {
		if e.Config.Approval.Links && !e.Secrets.SendsNews() {
			return warning("approval.links is on, but no message carries them", "set DISCORD_WEBHOOK_URL or SLACK_WEBHOOK_URL")
		}
		return e.off(service)
	}
	status, err := get(ctx, e.Secrets.DiscordWebhookURL.Reveal(), nil)
	switch {
	case err != nil:
		return failed("reach the webhook: "+err.Error(), "check the network, or "+service.Remedy())
	case status == http.StatusUnauthorized || status == http.StatusNotFound:
		return failed("the webhook does not exist", service.Remedy())
	case status != http.StatusOK:
		return warning("the webhook answered "+statusText(status), "try again later")
	}
	return e.webhookExists(service)
}

func (e *exam) slack(ctx context.Context) Verdict {
	service := notify.Slack()
	if e.Secrets.SlackWebhookURL.IsZero() {
		return e.off(service)
	}
	webhook, err := slack.New(e.Secrets.SlackWebhookURL)
	if err != nil {
		return failed(work.CauseAndRemedy(err))
	}
	switch err := webhook.Probe(ctx); {
	case errors.Is(err, notify.ErrGone):
		return failed(err.Error(), service.Remedy())
	case err != nil:
		return failed("reach the webhook: "+err.Error(), "check the network, or "+service.Remedy())
	}
	return e.webhookExists(service)
}

func (e *exam) events(ctx context.Context) Verdict {
	if e.Secrets.EventsURL.IsZero() {
		if !e.Secrets.EventsSecret.IsZero() {
			return warning("FACTORY_EVENTS_SECRET is set, but events go nowhere", "set FACTORY_EVENTS_URL")
		}
		return ok("off")
	}
	receiver, err := events.New(e.Secrets.EventsURL, e.Secrets.EventsSecret, work.Clock{})
	if err != nil {
		return failed(work.CauseAndRemedy(err))
	}
	if err := receiver.Probe(ctx); err != nil {
		return failed("reach the receiver: "+err.Error(), "start it, or check the network and FACTORY_EVENTS_URL")
	}
	return ok("the address answers; only an event can show that it has the same secret")
}

func (e *exam) off(service notify.Service) Verdict {
	if e.Secrets.SendsNews() {
		return ok("off")
	}
	return ok("off; set " + service.Variable + " to hear when factory needs you")
}

func (e *exam) webhookExists(service notify.Service) Verdict {
	if err := service.CheckMute(e.Config); err != nil {
		return warning(err.Error(), "correct "+service.Name+".mute")
	}
	return ok("the webhook exists")
}
