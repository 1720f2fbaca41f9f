// Package metrics answers Prometheus. What the instances share is read from the
// database at each scrape, so every instance reports the same and a restart resets nothing.
package metrics

import (
	"context"
	"crypto/subtle"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
)

const patience = 5 * time.Second

// Handler serves /metrics. It names owners only to a caller with the token.
type Handler struct {
	DB      *db.DB
	Hub     *github.Hub
	Sandbox *sandbox.Sandbox
	Config  func() *config.Config
	Token   secret.Value
	Version string
	Log     *slog.Logger
	Stalled func() map[string]bool // by part of the daemon

	reading sync.Mutex // anyone may scrape, so scrapes take turns and hold one connection at most
}

// ServeHTTP implements http.Handler.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	var g gauges
	g.set("build_info", "Always 1; the label holds the version.", 1, label{"version", h.Version})
	trusted := subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+h.Token.Reveal())) == 1
	h.github(&g, trusted)
	h.host(&g)
	for part, stalled := range h.Stalled() {
		g.set("stalled", "Whether this instance's schedules or flows have stopped making progress.", oneIf(stalled), label{"part", part})
	}

	h.reading.Lock()
	stored, err := read(ctx, h.DB, h.Config())
	h.reading.Unlock()
	if err != nil { // part of an answer would pass for zeros
		stored = nil
		h.Log.Debug("The metrics could not be read from the database", "error", err)
	}
	g.set("database_up", "Whether the database answered this scrape.", oneIf(err == nil))

	registry := prometheus.NewRegistry()
	registry.MustRegister(append(g, stored...), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true}).ServeHTTP(w, r)
}

func (h *Handler) github(g *gauges, trusted bool) {
	names := map[string]string{github.DefaultCredential: github.DefaultCredential}
	for _, quota := range h.Hub.Quotas() {
		if _, named := names[quota.Credential]; !named {
			names[quota.Credential] = fmt.Sprint("owner-", len(names))
			if trusted {
				names[quota.Credential] = quota.Credential
			}
		}
		if time.Now().After(quota.Reset) {
			quota.Remaining = quota.Limit
		}
		labels := []label{{"credential", names[quota.Credential]}, {"resource", quota.Resource}}
		g.set("github_quota_limit", "The hourly allowance on GitHub.", float64(quota.Limit), labels...)
		g.set("github_quota_remaining", "What is left of the hourly allowance.", float64(quota.Remaining), labels...)
	}
	if expiry, ok := h.Hub.TokenExpiry(); ok {
		g.set("github_token_expiry_timestamp_seconds", "When the first GitHub token expires.", float64(expiry.At.Unix()))
	}
}

// gauges are those of one scrape.
type gauges []prometheus.Metric

type label struct{ name, value string }

func (g *gauges) set(name, help string, value float64, labels ...label) {
	var names, values []string
	for _, l := range labels {
		names, values = append(names, l.name), append(values, l.value)
	}
	desc := prometheus.NewDesc("factory_"+name, help, names, nil)
	*g = append(*g, prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, values...))
}

// Describe implements prometheus.Collector. Saying nothing leaves the gauges unchecked.
func (gauges) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (g gauges) Collect(out chan<- prometheus.Metric) {
	for _, metric := range g {
		out <- metric
	}
}

func oneIf(is bool) float64 {
	if is {
		return 1
	}
	return 0
}
