package config

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/secret"
)

// SendsNews reports whether news goes anywhere but the log.
func (s *Secrets) SendsNews() bool {
	return !s.DiscordWebhookURL.IsZero() || !s.SlackWebhookURL.IsZero() || !s.EventsURL.IsZero()
}

// ofNews lists the destinations' secrets, and those of their parts that are secrets by themselves.
func (s *Secrets) ofNews() []secret.Value {
	all := []secret.Value{s.SlackWebhookURL, s.EventsURL, s.EventsSecret, secret.New(strings.TrimPrefix(s.EventsSecret.Reveal(), "whsec_"))}
	for _, webhook := range []secret.Value{s.DiscordWebhookURL, s.SlackWebhookURL} {
		if address, err := url.Parse(webhook.Reveal()); err == nil && address.Path != "" {
			all = append(all, secret.New(path.Base(address.Path)))
		}
	}
	address, err := url.Parse(s.EventsURL.Reveal())
	if err != nil {
		return all
	}
	password, _ := address.User.Password()
	all = append(all, secret.New(password))
	// A receiver's token can be anywhere in its address. Shorter parts are words, like "factory-events".
	const shortestToken = 20
	parts := strings.Split(address.Path, "/")
	for _, values := range address.Query() {
		parts = slices.Concat(parts, values)
	}
	for _, part := range parts {
		if len(part) >= shortestToken {
			all = append(all, secret.New(part))
		}
	}
	return all
}
