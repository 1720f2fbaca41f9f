package testrun

import (
	"regexp"
	"strings"
)

var jobLogTime = regexp.MustCompile(`^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`)

// PlainJobLog returns the log of a GitHub Actions job without colours and the time before each line.
func PlainJobLog(log string) string {
	lines := strings.Split(log, "\n")
	for i, line := range lines {
		lines[i] = plain(line[len(jobLogTime.FindString(line)):])
	}
	return strings.Join(lines, "\n")
}
