package config

import (
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // a small container has no zone files
)

// Zone is a time zone, written as its IANA name. The zero Zone is UTC.
type Zone struct{ location *time.Location }

// ParseZone looks a zone up by name, forgiving the letter case where it can.
func ParseZone(text string) (Zone, error) {
	name := strings.ReplaceAll(narrow(text), " ", "_")
	// Instances that share a database have to agree, so Local will not do.
	if name != "" && !strings.EqualFold(name, "Local") {
		for _, spelling := range []string{name, capitalise(name), strings.ToUpper(name)} {
			if location, err := time.LoadLocation(spelling); err == nil {
				return Zone{location}, nil
			}
		}
	}
	return Zone{}, fmt.Errorf("%s is not a time zone: write an IANA name, like Asia/Tokyo or UTC", quote(text))
}

// capitalise turns america/new_york into America/New_York.
func capitalise(name string) string {
	letters := []byte(strings.ToLower(name))
	for i, letter := range letters {
		startsWord := i == 0 || letters[i-1] == '/' || letters[i-1] == '_'
		if startsWord && 'a' <= letter && letter <= 'z' {
			letters[i] -= 'a' - 'A'
		}
	}
	return string(letters)
}

// Location returns the zone as the standard library's type.
func (z Zone) Location() *time.Location {
	if z.location == nil {
		return time.UTC
	}
	return z.location
}

// Midnight returns when the day begins that is so many days after that of t.
func (z Zone) Midnight(t time.Time, days int) time.Time {
	year, month, day := t.In(z.Location()).Date()
	return firstShowing(time.Date(year, month, day+days, 0, 0, 0, 0, time.UTC), z.Location())
}

// wallClock is what the clocks of t's location show at t, written as a time in UTC, where none is skipped or repeated.
func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// firstShowing returns when the clocks of a location first show a time, or else jump over it.
func firstShowing(shown time.Time, location *time.Location) time.Time {
	// Around a change of the clocks, Date may choose either side.
	t := time.Date(shown.Year(), shown.Month(), shown.Day(), shown.Hour(), shown.Minute(), shown.Second(), 0, location)
	lastChange, nextChange := t.ZoneBounds()
	switch {
	case wallClock(t).Before(shown):
		return nextChange
	case wallClock(t).After(shown):
		return lastChange
	}
	if before := lastChange.Add(-time.Second); !lastChange.IsZero() && !wallClock(before).Before(shown) {
		return before.Add(shown.Sub(wallClock(before)))
	}
	return t
}

// String returns the zone's name.
func (z Zone) String() string { return z.Location().String() }

// MarshalText writes the zone's name.
func (z Zone) MarshalText() ([]byte, error) { return []byte(z.String()), nil }

// UnmarshalText reads what ParseZone does.
func (z *Zone) UnmarshalText(text []byte) (err error) {
	*z, err = ParseZone(string(text))
	return err
}
