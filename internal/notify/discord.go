package notify

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

var (
	errWebhookDeleted = errors.New("the webhook does not exist")
	errMessageRefused = errors.New("the message was refused")
)

type throttledError struct{ retryAfter time.Duration }

func (e throttledError) Error() string { return "rate limited for " + e.retryAfter.String() }

// discord posts to one webhook.
type discord struct {
	session *discordgo.Session
	// deleted stops further requests, for which Discord would restrict the host.
	deleted atomic.Bool
}

func newDiscord(webhook secret.Value) (*discord, error) {
	target, err := url.Parse(webhook.Reveal())
	if err != nil || target.Host == "" || target.Scheme != "https" && target.Scheme != "http" {
		return nil, errors.New("DISCORD_WEBHOOK_URL is not a URL: copy it from the channel's settings, under Integrations, Webhooks")
	}
	session, err := discordgo.New("")
	if err != nil {
		return nil, fmt.Errorf("set up Discord: %w", err)
	}
	// The queue retries; the library would do it for ever, and resend after a 502.
	session.ShouldRetryOnRateLimit, session.MaxRestRetries = false, 0
	session.Client = &http.Client{Timeout: 15 * time.Second, Transport: toWebhook{target}}
	return &discord{session: session}, nil
}

// toWebhook sends every request to the webhook's own URL. The library never
// learns the token, and so cannot put it in an error.
type toWebhook struct{ target *url.URL }

func (t toWebhook) RoundTrip(req *http.Request) (*http.Response, error) {
	target := *t.target
	query := target.Query()
	query.Set("wait", "true") // without it, Discord answers before it has saved the message
	target.RawQuery = query.Encode()
	req = req.Clone(req.Context())
	req.URL, req.Host = &target, target.Host
	return http.DefaultTransport.RoundTrip(req)
}

func (d *discord) send(ctx context.Context, message Message, pingID string) error {
	if d.deleted.Load() {
		return errWebhookDeleted
	}
	_, err := d.session.WebhookExecute("0", "token", true, render(message, pingID), discordgo.WithContext(ctx))
	if limited, ok := errors.AsType[*discordgo.RateLimitError](err); ok {
		return throttledError{retryAfter: max(limited.RetryAfter, time.Second/4)}
	}
	if rest, ok := errors.AsType[*discordgo.RESTError](err); ok {
		switch rest.Response.StatusCode {
		case http.StatusUnauthorized, http.StatusNotFound:
			d.deleted.Store(true)
			return errWebhookDeleted
		case http.StatusBadRequest, http.StatusRequestEntityTooLarge:
			return fmt.Errorf("%w: %s", errMessageRefused, work.Shorten(string(rest.ResponseBody), 300))
		}
		return errors.New(rest.Response.Status)
	}
	if transport, ok := errors.AsType[*url.Error](err); ok {
		return transport.Err // without the stand-in URL
	}
	return err
}

var colours = map[Tone]int{Plain: 0x6e7781, Good: 0x1a7f37, Asks: 0xbf8700, Bad: 0xcf222e}

func render(message Message, pingID string) *discordgo.WebhookParams {
	// Half of Discord's limits, which count some characters twice.
	embed := &discordgo.MessageEmbed{
		Title:       work.Shorten(defuse(message.Title), 128),
		Description: work.Shorten(defuse(message.Text), 1800),
		URL:         message.URL,
		Color:       colours[message.Tone],
	}
	if message.Next != "" {
		embed.Fields = []*discordgo.MessageEmbedField{{Name: "Next", Value: work.Shorten(message.Next, 512)}}
	}
	params := &discordgo.WebhookParams{
		Embeds:          []*discordgo.MessageEmbed{embed},
		AllowedMentions: &discordgo.MessageAllowedMentions{Parse: []discordgo.AllowedMentionType{}},
	}
	if pingID != "" {
		params.Content, params.AllowedMentions.Users = "<@"+pingID+">", []string{pingID}
	}
	return params
}

// defuse keeps text from looking like a mention, or hiding where a link leads.
var defuse = strings.NewReplacer("@everyone", "@\u200beveryone", "@here", "@\u200bhere", "<@", "<\u200b@", "](", "]\u200b(").Replace
