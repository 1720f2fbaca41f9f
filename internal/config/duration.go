package config

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// longest keeps a deadline far from where time.Duration overflows.
	longest = 36500 * day
)

// Duration is a positive length of time, written like 90s, 15m, 1h30m or 7d.
type Duration time.Duration

var (
	durationPart = regexp.MustCompile(`^(\d+(?:\.\d+)?) *([a-z]+) *`)
	maybeMonths  = regexp.MustCompile(`^[\d.]+ *M$`)
)

// ParseDuration reads a duration. Units may be spelled out, as in "2 hours".
func ParseDuration(text string) (Duration, error) {
	if maybeMonths.MatchString(narrow(text)) {
		return 0, fmt.Errorf("%s could be minutes or months: write minutes like 15m, and months as days, like 90d", quote(text))
	}
	rest := strings.ToLower(narrow(text))
	total := 0.0
	for first := true; first || rest != ""; first = false {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil || unit(part[2]) == 0 {
			return 0, fmt.Errorf("%s is not a duration: write a number and s, m, h or d, like 15m or 1h30m", quote(text))
		}
		count, _ := strconv.ParseFloat(part[1], 64) // overflow gives +Inf, which is refused below
		total += count * float64(unit(part[2]))
		rest = rest[len(part[0]):]
	}
	if total < float64(time.Millisecond) || total > float64(longest) {
		return 0, fmt.Errorf("%s is out of range: write more than 0s and at most %s", quote(text), Duration(longest))
	}
	return Duration(math.Round(total/float64(time.Millisecond))) * Duration(time.Millisecond), nil
}

func unit(name string) time.Duration {
	switch name {
	case "ms":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return day
	}
	return 0
}

// Std returns d as the standard library's type.
func (d Duration) Std() time.Duration { return time.Duration(d) }

// String writes d in its shortest form, like 1h30m.
func (d Duration) String() string {
	rest, text := d.Std(), ""
	for _, name := range []string{"d", "h", "m", "s", "ms"} {
		if count := rest / unit(name); count > 0 {
			text += strconv.FormatInt(int64(count), 10) + name
			rest %= unit(name)
		}
	}
	if text == "" {
		return "0s"
	}
	return text
}

// MarshalText writes what String does.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what ParseDuration does.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}
