// Package events sends news to a program, as JSON that is signed as Standard Webhooks has it.
package events

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// shortestKey is the standard's, in bytes.
const shortestKey = 24

// Receiver is the program at one address.
type Receiver struct {
	address *url.URL
	signer  *standardwebhooks.Webhook
	clock   work.Clock
}

// New returns the receiver at an address.
func New(address, signingSecret secret.Value, clock work.Clock) (*Receiver, error) {
	parsed, err := notify.Receiver().ParseAddress(address)
	if err != nil {
		return nil, err
	}
	const remedy = "set it to the output of `echo whsec_$(openssl rand -base64 32)`, and give the receiver the same"
	if signingSecret.IsZero() {
		return nil, work.WithRemedy(errors.New("FACTORY_EVENTS_URL is set, but FACTORY_EVENTS_SECRET is not"), remedy)
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(signingSecret.Reveal(), "whsec_"))
	if err != nil || len(key) < shortestKey {
		return nil, work.WithRemedy(fmt.Errorf("FACTORY_EVENTS_SECRET is not whsec_ and %d bytes or more in base64", shortestKey), remedy)
	}
	signer, err := standardwebhooks.NewWebhookRaw(key)
	return &Receiver{address: parsed, signer: signer, clock: clock}, err
}

// Service is the receiver of events.
func (*Receiver) Service() notify.Service { return notify.Receiver() }

// Send posts an event. Each try is signed anew, since receivers refuse an old signature.
func (r *Receiver) Send(ctx context.Context, delivery notify.Delivery) error {
	id, now := "msg_"+delivery.ID, r.clock.Now()
	if delivery.At.IsZero() {
		delivery.At = now
	}
	body, err := json.Marshal(render(delivery))
	if err != nil {
		return fmt.Errorf("encode an event: %w", err)
	}
	signature, err := r.signer.Sign(id, now, body)
	if err != nil {
		return fmt.Errorf("sign an event: %w", err)
	}
	header := http.Header{}
	header.Set(standardwebhooks.HeaderWebhookID, id)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	answer, err := notify.Request(ctx, http.MethodPost, r.address, header, body)
	if err != nil {
		return err
	}
	return classify(answer)
}

// Probe finds out whether anything answers at the address, and sends no event.
func (r *Receiver) Probe(ctx context.Context) error {
	_, err := notify.Request(ctx, http.MethodOptions, r.address, nil, nil)
	return err
}

func classify(answer notify.Answer) error {
	switch answer.Status {
	case http.StatusGone:
		return fmt.Errorf("%w: %s", notify.ErrGone, answer)
	case http.StatusBadRequest, http.StatusConflict, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return fmt.Errorf("%w: %s", notify.ErrRejected, answer)
	}
	if answer.Status/100 == 2 {
		return nil
	}
	return errors.New(answer.String())
}
