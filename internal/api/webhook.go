package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/discover"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/secret"
)

const (
	maxDeliveryBytes = 2 << 20
	// deliveryDeadline is just short of how long GitHub waits for the answer.
	deliveryDeadline = 9 * time.Second
)

// Webhook takes GitHub's deliveries. Its answers are for the person who reads them in the webhook's settings.
type Webhook struct {
	Secret secret.Value
	Config func() *config.Config
	Poller *discover.Poller
	Log    *slog.Logger
}

// ServeHTTP implements http.Handler.
func (h *Webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, text := h.take(w, r)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	fmt.Fprintln(w, text)
}

func (h *Webhook) take(w http.ResponseWriter, r *http.Request) (status int, text string) {
	if h.Secret.IsZero() {
		return http.StatusNotFound, "webhooks are off; set FACTORY_WEBHOOK_SECRET and restart factory"
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(deliveryDeadline))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxDeliveryBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge, fmt.Sprintf("the body exceeds %d MiB; the next poll finds what it was about", maxDeliveryBytes>>20)
	}
	if err != nil {
		return http.StatusBadRequest, "the body was cut short"
	}
	delivery, err := github.ReadDelivery(r.Header, body, h.Secret)
	switch {
	case errors.Is(err, github.ErrBadSignature):
		return http.StatusUnauthorized, err.Error()
	case err != nil:
		return http.StatusBadRequest, err.Error()
	case delivery.Number == 0:
		return http.StatusOK, "ignored: this event is not about an issue or a pull request"
	}

	// A sender that hangs up does not undo a delivery.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), deliveryDeadline)
	defer cancel()
	switch err := h.Poller.Deliver(ctx, h.Config(), delivery); {
	case errors.Is(err, discover.ErrNotServed):
		return http.StatusOK, "ignored: factory does not serve this repository"
	case err != nil:
		h.Log.Warn("A webhook was not taken; the next poll makes up for it", "error", err)
		return http.StatusServiceUnavailable, "not taken; factory's log says why, and the next poll makes up for it"
	}
	return http.StatusAccepted, "stored"
}
