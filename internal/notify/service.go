package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/work"
)

// Service describes a kind of destination. Every instance knows it, also one that lacks its address.
type Service struct {
	// Name names its queue, its flow and its section of the config, and starts the codes of its notices.
	Name     string
	Title    string // as a sentence starts with it
	Variable string // holds its address
	Source   string // where a person finds that address

	settings func(*config.Config) (mute []string, users map[string]string)
}

// Discord is a webhook of a Discord channel.
func Discord() Service {
	return Service{
		Name: "discord", Title: "Discord", Variable: "DISCORD_WEBHOOK_URL", Source: "the channel's settings, under Integrations, Webhooks",
		settings: func(cfg *config.Config) ([]string, map[string]string) { return cfg.Discord.Mute, cfg.Discord.Users },
	}
}

// Slack is an incoming webhook of a Slack channel.
func Slack() Service {
	return Service{
		Name: "slack", Title: "Slack", Variable: "SLACK_WEBHOOK_URL", Source: "your Slack app's settings, under Incoming Webhooks",
		settings: func(cfg *config.Config) ([]string, map[string]string) { return cfg.Slack.Mute, cfg.Slack.Users },
	}
}

// Receiver is a program that takes every event as signed JSON.
func Receiver() Service {
	return Service{
		Name: "events", Title: "The receiver of events", Variable: "FACTORY_EVENTS_URL", Source: "the receiver's settings",
		settings: func(*config.Config) ([]string, map[string]string) { return nil, nil },
	}
}

// Services lists every service.
func Services() []Service { return []Service{Discord(), Slack(), Receiver()} }

// Remedy is for an address that is wrong.
func (s Service) Remedy() string { return "copy " + s.Variable + " from " + s.Source }

func (s Service) mutes(cfg *config.Config, event Event) bool {
	muted, _ := s.settings(cfg)
	return slices.ContainsFunc(muted, func(name string) bool { return strings.EqualFold(name, string(event)) })
}

func (s Service) userID(cfg *config.Config, login string) string {
	_, users := s.settings(cfg)
	for user, id := range users {
		if strings.EqualFold(user, login) {
			return id
		}
	}
	return ""
}

// CheckMute reports the names in the service's mute that mute nothing, or nil if there are none.
func (s Service) CheckMute(cfg *config.Config) error {
	muted, _ := s.settings(cfg)
	unknown := slices.DeleteFunc(slices.Clone(muted), func(name string) bool {
		return slices.Contains(Events(), Event(strings.ToLower(name)))
	})
	if len(unknown) == 0 {
		return nil
	}
	return fmt.Errorf("there is no event %s; the events are %s", strings.Join(unknown, " or "), strings.Trim(fmt.Sprint(Events()), "[]"))
}

// ConfigChanged keeps a notice standing while a list of muted events has a mistyped name.
func (n *Notifier) ConfigChanged(ctx context.Context) (problems error) {
	for _, service := range Services() {
		code, err := service.Name+"_mute_unknown", service.CheckMute(n.config())
		if err == nil {
			err = n.ClearNow(ctx, code, "", "")
		} else {
			err = n.RaiseNow(ctx, Notice{Code: code, Title: "A name in " + service.Name + ".mute mutes nothing", Message: work.Sentence(err.Error())})
		}
		problems = errors.Join(problems, err)
	}
	return problems
}
