// Package slack sends news to a Slack channel's incoming webhook.
package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/secret"
)

// Webhook is one channel's.
type Webhook struct{ address *url.URL }

// New returns the webhook at an address.
func New(address secret.Value) (*Webhook, error) {
	parsed, err := notify.Slack().ParseAddress(address)
	return &Webhook{address: parsed}, err
}

// Service is Slack.
func (*Webhook) Service() notify.Service { return notify.Slack() }

// Send posts a message.
func (w *Webhook) Send(ctx context.Context, delivery notify.Delivery) error {
	body, err := json.Marshal(render(delivery))
	if err != nil {
		return fmt.Errorf("encode a message for Slack: %w", err)
	}
	return w.post(ctx, body)
}

// Probe finds out whether the webhook exists, and posts nothing: Slack rejects
// an empty message for its content only if the address is good.
func (w *Webhook) Probe(ctx context.Context) error {
	if err := w.post(ctx, []byte("{}")); !errors.Is(err, notify.ErrRejected) {
		return err
	}
	return nil
}

func (w *Webhook) post(ctx context.Context, body []byte) error {
	answer, err := notify.Request(ctx, http.MethodPost, w.address, nil, body)
	if err != nil {
		return err
	}
	switch answer.Status {
	case http.StatusOK:
		return nil
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge:
		return fmt.Errorf("%w: %s", notify.ErrRejected, answer)
	case http.StatusForbidden, http.StatusNotFound, http.StatusGone: // revoked, deleted or archived
		return fmt.Errorf("%w: %s", notify.ErrGone, answer)
	}
	return errors.New(answer.String())
}
