package config_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/config"
)

func TestCronThroughChangesOfTheClocks(t *testing.T) {
	for _, c := range []struct{ zone, line, after, want string }{
		{"Europe/Berlin", "30 2 * * *", "2026-03-28T12:00:00Z", "29 03:00+0200, 30 02:30+0200, 31 02:30+0200"},
		{"Europe/Berlin", "30 2 * * *", "2026-10-24T12:00:00Z", "25 02:30+0200, 26 02:30+0100, 27 02:30+0100"},
		{"Europe/Berlin", "30 2 * * *", "2026-10-25T01:10:00Z", "26 02:30+0100, 27 02:30+0100, 28 02:30+0100"},
		{"Europe/Berlin", "15,45 2,3 * * *", "2026-03-28T12:00:00Z", "29 03:00+0200, 29 03:15+0200, 29 03:45+0200"},
		{"America/New_York", "30 2 * * *", "2026-03-07T12:00:00Z", "08 03:00-0400, 09 02:30-0400, 10 02:30-0400"},
		{"America/New_York", "30 1 * * *", "2026-10-31T12:00:00Z", "01 01:30-0400, 02 01:30-0500, 03 01:30-0500"},
		{"Australia/Lord_Howe", "15 2 * * *", "2026-10-03T00:00:00Z", "04 02:30+1100, 05 02:15+1100, 06 02:15+1100"},
		// Polls go on through the hour that is repeated.
		{"Europe/Berlin", "30 * * * *", "2026-10-25T00:00:00Z", "25 02:30+0200, 25 02:30+0100, 25 03:30+0100"},
		{"Europe/Berlin", "*/30 0-6 * * *", "2026-10-25T00:00:00Z", "25 02:30+0200, 25 02:00+0100, 25 02:30+0100"},
	} {
		zone, zoneErr := config.ParseZone(c.zone)
		cron, cronErr := config.ParseCron(c.line)
		at, err := time.Parse(time.RFC3339, c.after)
		if err := errors.Join(zoneErr, cronErr, err); err != nil {
			t.Fatal(err)
		}
		var fired []string
		for range 3 {
			at = cron.Next(at, zone.Location())
			fired = append(fired, at.In(zone.Location()).Format("02 15:04-0700"))
		}
		if got := strings.Join(fired, ", "); got != c.want {
			t.Errorf("%s in %s after %s: got %s, want %s", c.line, c.zone, c.after, got, c.want)
		}
	}
}

func TestADayBeginsOnceWhereMidnightIsSkippedOrRepeated(t *testing.T) {
	for _, c := range []struct{ zone, want string }{
		{"America/Santiago", "2026-09-06T01:00:00-03:00"},
		{"Asia/Beirut", "2026-03-29T01:00:00+03:00"},
		{"America/Havana", "2026-11-01T00:00:00-04:00"},
		{"UTC", "2026-11-01T00:00:00Z"},
	} {
		zone, zoneErr := config.ParseZone(c.zone)
		want, err := time.Parse(time.RFC3339, c.want)
		if got := zone.Midnight(want.Add(-12*time.Hour), 1); !got.Equal(want) || errors.Join(zoneErr, err) != nil {
			t.Errorf("%s: got %s, %v, want %s", c.zone, got, errors.Join(zoneErr, err), want)
		}
	}
}
