package prompt

import (
	"regexp"
	"strings"
)

const (
	bareReference = `(?:[\w.-]+/[\w.-]+)?#\d{1,9}\b|<?https?://[^\s,;<>]+>?`
	linkedText    = `\[[^\]]*\]\((https?://[^\s)]+)\)`
)

var (
	// blockedBy starts a line, perhaps as a list item or in bold, or a later sentence of it.
	blockedBy = regexp.MustCompile(`(?i)(?:^\s*(?:[-*+]\s+|\d+[.)]\s+)?(?:\[[ x]\]\s+)?|[.;]\s+)[*_]*(?:blocked[ -]by|depends[ -]on)[*_:\s]*`)
	// nextBlocker is one entry of the list that follows, with any aside in brackets.
	nextBlocker = regexp.MustCompile(`(?i)^(?:[\s,&*_]|and\b)*(?:` + linkedText + `|(` + bareReference + `))(?:\s*\([^()]*\))?`)
)

// Blockers lists what the Markdown's "Blocked by" and "Depends on" lines name, outside code and quotes.
func Blockers(markdown Text) (found []Reference) {
	quoted := false
	for line := range strings.Lines(visibleProse(markdown)) {
		// A quote goes on to the next empty line, with or without its mark.
		text := strings.TrimSpace(line)
		if quoted = text != "" && (quoted || text[0] == '>'); quoted {
			continue
		}
		for _, rest := range blockedBy.Split(text, -1)[1:] {
			for entry := nextBlocker.FindStringSubmatch(rest); entry != nil; entry = nextBlocker.FindStringSubmatch(rest) {
				found, rest = append(found, referencesIn(entry[1]+entry[2])...), rest[len(entry[0]):]
			}
		}
	}
	return found
}
