package agent

import (
	"regexp"
	"strings"
)

var rejection = regexp.MustCompile(`(?m)^A maintainer rejected it: (.+)$`)

// rejectionIn is the first line of the reason for which the last draft was sent back, or "".
func rejectionIn(prompt string) string {
	if match := rejection.FindStringSubmatch(prompt); match != nil {
		return strings.TrimSpace(match[1])
	}
	return ""
}

// revised takes a reason up as far as an agent without a model can: as a requirement of its own.
func (t task) revised(reason string) task {
	if reason != "" {
		t.Summary += " This draft takes up the reason for rejecting the last."
		t.Draft += "\n\n## Asked for since the last draft\n\n> " + reason + "\n\nThis is now a requirement, and wins over the text above."
	}
	return t
}
