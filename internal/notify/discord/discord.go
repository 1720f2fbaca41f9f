// Package discord sends news to a Discord channel's webhook.
package discord

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// codeNeedsThread is Discord's error for a message to a forum channel that names no thread.
const codeNeedsThread = 220001

// Webhook is one channel's.
type Webhook struct{ session *discordgo.Session }

// New returns the webhook at an address.
func New(address secret.Value) (*Webhook, error) {
	target, err := notify.Discord().ParseAddress(address)
	if err != nil {
		return nil, err
	}
	session, err := discordgo.New("")
	if err != nil {
		return nil, fmt.Errorf("set up Discord: %w", err)
	}
	// The queue retries; the library would do it for ever, and resend after a 502.
	session.ShouldRetryOnRateLimit, session.MaxRestRetries = false, 0
	session.Client = &http.Client{Timeout: notify.Timeout, Transport: toWebhook{target}}
	return &Webhook{session: session}, nil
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

// Service is Discord.
func (*Webhook) Service() notify.Service { return notify.Discord() }

// Send posts a message, and reshapes it where Discord refuses it for its form.
func (w *Webhook) Send(ctx context.Context, delivery notify.Delivery) error {
	params := render(delivery)
	for embed := params.Embeds[0]; ; {
		_, err := w.session.WebhookExecute("0", "token", true, params, discordgo.WithContext(ctx))
		refusal, refused := errors.AsType[*discordgo.RESTError](err)
		switch {
		case !refused || refusal.Response.StatusCode != http.StatusBadRequest:
			return classify(err)
		case refusal.Message != nil && refusal.Message.Code == codeNeedsThread && params.ThreadName == "":
			params.ThreadName = threadName(delivery)
		case embed.URL != "": // Discord takes no link to a host without a dot, such as one on an intranet
			embed.Fields, embed.URL = append(embed.Fields, field("Link", embed.URL)), ""
		default:
			return classify(err)
		}
	}
}

func classify(err error) error {
	if limited, ok := errors.AsType[*discordgo.RateLimitError](err); ok {
		return notify.ThrottledError{RetryAfter: max(limited.RetryAfter, time.Second/4)}
	}
	refusal, refused := errors.AsType[*discordgo.RESTError](err)
	if !refused {
		return work.WithoutURL(err)
	}
	switch refusal.Response.StatusCode {
	case http.StatusUnauthorized, http.StatusNotFound:
		return fmt.Errorf("%w: it was deleted or its URL is wrong", notify.ErrGone)
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge:
		return fmt.Errorf("%w: %s", notify.ErrRejected, work.Shorten(work.Line(string(refusal.ResponseBody)), 300))
	}
	return errors.New(refusal.Response.Status)
}
