package config_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/config"
)

func TestCronFiresInTheGivenZone(t *testing.T) {
	tokyo := config.Default().Location()
	saturday := time.Date(2026, 1, 3, 3, 0, 0, 0, time.UTC) // noon in Tokyo
	for line, want := range map[string]string{
		"*/5 * * * * *":   "Sat 3 Jan 12:00:05",
		"30 9 * * 7":      "Sun 4 Jan 09:30:00",
		"0 9 * * 5-7":     "Sun 4 Jan 09:00:00",
		"0 9 * * MON-SUN": "Sun 4 Jan 09:00:00",
		"0 9 * * 2-7/2":   "Tue 6 Jan 09:00:00",
		"0 0 29 2 *":      "Tue 29 Feb 00:00:00",
	} {
		cron, err := config.ParseCron(line)
		if got := cron.Next(saturday, tokyo).In(tokyo).Format("Mon 2 Jan 15:04:05"); err != nil || got != want {
			t.Errorf("%s fires %s, %v, want %s", line, got, err, want)
		}
	}
}

func TestBadCronLinesAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		"CRON_TZ=Asia/Tokyo": "timezone key", "0 0 0 30 2 *": "never fires", ", * * * * *": "stray comma",
		"": "has 0", "@daily": "has 1", "0 25 * * *": "above maximum", "*/0 * * * *": "positive", "* * * * 8": "above maximum",
	} {
		if _, err := config.ParseCron(line); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v, want %s", line, err, want)
		}
	}
}

func TestEveryScheduleIsListedUnderItsKey(t *testing.T) {
	all := config.Default().Schedules.All()
	if want := reflect.TypeFor[config.Schedules]().NumField(); len(all) != want {
		t.Fatalf("%d of %d are listed", len(all), want)
	}
	for i, schedule := range all {
		if !parse(t, "schedules: {"+schedule.Name+": off}").Schedules.All()[i].Cron.Off() {
			t.Errorf("%s is listed with another schedule's line", schedule.Name)
		}
	}
}

func TestBadDurationsAreRefused(t *testing.T) {
	for _, text := range []string{"", "0s", "-1h", "1h30", "1 month", "99999999999d"} {
		if got, err := config.ParseDuration(text); err == nil {
			t.Errorf("%q is read as %s", text, got)
		}
	}
}
