package rig

import "time"

// How far a host's clock may be off. It exceeds a day, so the date is wrong in every time zone.
const (
	Ahead  = 36 * time.Hour
	Behind = -Ahead
)

// ServeSkewed starts a daemon on a new host whose clock is wrong.
func (w *World) ServeSkewed(skew time.Duration) *Daemon {
	w.T.Helper()
	d := w.NewDaemon()
	d.Skew = skew
	d.Start()
	Contains(w.T, "the daemon's log", d.Log(), "The clock is set wrong")
	return d
}
