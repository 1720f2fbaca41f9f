package daemon

import (
	"errors"

	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/notify/discord"
	"github.com/atelier-works/factory/internal/notify/events"
	"github.com/atelier-works/factory/internal/notify/slack"
)

// destinations are those whose address is set.
func (d *Daemon) destinations() (all []notify.Destination, problems error) {
	add := func(destination notify.Destination, err error) {
		all, problems = append(all, destination), errors.Join(problems, err)
	}
	if address := d.Secrets.DiscordWebhookURL; !address.IsZero() {
		add(discord.New(address))
	}
	if address := d.Secrets.SlackWebhookURL; !address.IsZero() {
		add(slack.New(address))
	}
	if address := d.Secrets.EventsURL; !address.IsZero() {
		add(events.New(address, d.Secrets.EventsSecret, d.Clock))
	}
	return all, problems
}
