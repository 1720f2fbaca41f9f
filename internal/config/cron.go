package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Cron is a schedule's times. The zero Cron is off.
type Cron struct {
	line string
	spec *cron.SpecSchedule
}

// ParseCron reads six fields, seconds first, or the usual five, or "off".
func ParseCron(text string) (Cron, error) {
	fields := strings.Fields(narrow(text))
	if len(fields) == 1 && slices.Contains([]string{"off", "false", "never"}, strings.ToLower(fields[0])) {
		return Cron{}, nil
	}
	if strings.Contains(text, "TZ=") {
		return Cron{}, fmt.Errorf("%s names a time zone: leave it out and set the timezone key", quote(text))
	}
	if len(fields) == 5 {
		fields = slices.Insert(fields, 0, "0")
	}
	spec, err := parseCronFields(fields)
	if err != nil {
		return Cron{}, fmt.Errorf(`%s is not a cron line (%w): write it like "0 30 9 * * 1", or off`, quote(text), err)
	}
	parsed := Cron{line: strings.Join(fields, " "), spec: spec}
	// The search spans five years, so from this date it meets 29 February.
	if parsed.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), time.UTC).IsZero() {
		return Cron{}, fmt.Errorf("%s never fires: name a day that the month has, or write off", quote(text))
	}
	return parsed, nil
}

func parseCronFields(fields []string) (*cron.SpecSchedule, error) {
	if len(fields) != 6 {
		return nil, fmt.Errorf("it needs 5 or 6 fields and has %d", len(fields))
	}
	for _, field := range fields {
		// The library accepts an empty list, then searches seconds for a match.
		if slices.Contains(strings.Split(field, ","), "") {
			return nil, fmt.Errorf("%s has a stray comma", quote(field))
		}
	}
	line := strings.Join(fields[:5], " ") + " " + sundayAsZero(fields[5])
	schedule, err := cron.NewParser(cron.Second | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(line)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), ": strconv")
		return nil, fmt.Errorf("%.100s", strings.Replace(cause, "failed to parse int from", "no number in", 1))
	}
	return schedule.(*cron.SpecSchedule), nil // the only kind that a parser without descriptors makes
}

// sundayAsZero rewrites weekday 7, which crontab allows and the library does not.
func sundayAsZero(field string) string {
	parts := strings.Split(field, ",")
	for i, part := range parts {
		span, stepText, stepped := strings.Cut(part, "/")
		from, to, _ := strings.Cut(strings.ToLower(span), "-")
		if from == "7" && (to == "" || to == "7") {
			parts[i] = "0"
			continue
		}
		start, err := strconv.Atoi(from)
		if err != nil {
			start = slices.Index([]string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}, from)
		}
		step := 1
		if stepped {
			step, _ = strconv.Atoi(stepText)
		}
		if endsOnSunday := to == "7" || to == "sun" && start > 0; !endsOnSunday || start < 0 || step < 1 {
			continue
		}
		parts[i] = fmt.Sprintf("%d-6/%d", start, step)
		if (7-start)%step == 0 {
			parts[i] += ",0"
		}
	}
	return strings.Join(parts, ",")
}

// Off reports whether the schedule is turned off.
func (c Cron) Off() bool { return c.spec == nil }

// Next returns the first time after the given one, reading the line in
// location. It returns the zero time when the schedule is off.
//
// A line that names its times of day fires once for each, also when daylight
// saving skips or repeats it. Any other keeps its rhythm through the change.
func (c Cron) Next(after time.Time, location *time.Location) time.Time {
	if c.Off() {
		return time.Time{}
	}
	spec := *c.spec
	if !c.namesTimesOfDay() {
		spec.Location = location
		return spec.Next(after)
	}
	spec.Location = time.UTC
	for shown := spec.Next(wallClock(after.In(location))); !shown.IsZero(); shown = spec.Next(shown) {
		if next := firstShowing(shown, location); next.After(after) {
			return next
		}
	}
	return time.Time{}
}

func (c Cron) namesTimesOfDay() bool {
	const everyHour = 1<<24 - 1
	minutes := strings.Fields(c.line)[1]
	return c.spec.Hour&everyHour != everyHour && !strings.HasPrefix(minutes, "*")
}

// String returns the six fields, or "off".
func (c Cron) String() string {
	if c.Off() {
		return "off"
	}
	return c.line
}

// MarshalText writes what String does.
func (c Cron) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads what ParseCron does.
func (c *Cron) UnmarshalText(text []byte) (err error) {
	*c, err = ParseCron(string(text))
	return err
}
