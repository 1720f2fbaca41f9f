package daemon

import (
	"context"
	"fmt"
	"net/http"
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"
)

// buildSystemd reports to the service manager, if there is one.
func (d *Daemon) buildSystemd(context.Context) error {
	patience, err := systemd.SdWatchdogEnabled(false)
	if err != nil {
		return &SetupError{fmt.Sprintf("read WATCHDOG_USEC and WATCHDOG_PID: %v; leave both to systemd", err)}
	}
	d.onReady = append(d.onReady, func(ctx context.Context) {
		d.tellSystemd(systemd.SdNotifyReady + "\nSTATUS=Serving at " + d.URL())
		if patience > 0 {
			d.feedWatchdog(ctx, patience/4)
		}
		<-ctx.Done()
		d.tellSystemd(systemd.SdNotifyStopping)
	})
	return nil
}

// feedWatchdog vouches for the daemon as long as it answers /healthz and is not wedged.
// An outage of the database or of GitHub is left out of it: a restart would mend
// neither, and would cut off agents that are being paid for.
func (d *Daemon) feedWatchdog(ctx context.Context, interval time.Duration) {
	// A new connection each time, and through no proxy.
	client := &http.Client{Timeout: interval, Transport: &http.Transport{DisableKeepAlives: true}}
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		if d.answers(ctx, client) && !d.wedged(ctx) {
			d.tellSystemd(systemd.SdNotifyWatchdog)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (d *Daemon) answers(ctx context.Context, client *http.Client) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.URL()+"/healthz", nil)
	if err != nil {
		return false
	}
	response, err := client.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func (d *Daemon) tellSystemd(state string) {
	if _, err := systemd.SdNotify(false, state); err != nil {
		d.Log.Warn("Could not report to systemd", "error", err)
	}
}
