package prompt

import (
	"regexp"
	"strings"
)

const (
	bareReference = `(?:[\w.-]+/[\w.-]+)?#\d{1,9}\b|<?https?://[^\s,;<>]+>?`
	linkedText    = `\[[^\]]*\]\((https?://[^\s)]+)\)`
	listMark      = `(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?`
)

var (
	// blockedBy starts a line, perhaps as a heading, a list item or in bold, or a later sentence of it.
	blockedBy = regexp.MustCompile(`(?i)(?:^(?:#{1,6}\s+|` + listMark + `)?|[.;]\s+)[*_]*(?:blocked[ -]by|depends[ -]on)[*_:\s]*`)
	listItem  = regexp.MustCompile(`^` + listMark)
	// nextBlocker is one entry of the list that follows, with any aside in brackets.
	nextBlocker = regexp.MustCompile(`(?i)^(?:[\s,&*_]|and\b)*(?:` + linkedText + `|(` + bareReference + `))(?:\s*\([^()]*\))?`)
)

// Blockers lists what the Markdown's "Blocked by" and "Depends on" lines name, outside code and quotes.
func Blockers(markdown Text) (found []Reference) {
	lines := unquotedLines(markdown)
	for i, line := range lines {
		for _, rest := range blockedBy.Split(line, -1)[1:] {
			if rest == "" {
				found = append(found, listedBelow(lines[i+1:])...)
			}
			found = append(found, leadingReferences(rest)...)
		}
	}
	return found
}

// unquotedLines leaves only the mark of each quoted line. A quote goes on to the next empty line, with or without its mark.
func unquotedLines(markdown Text) (lines []string) {
	quoted := false
	for line := range strings.Lines(visibleProse(markdown)) {
		line = strings.TrimSpace(line)
		if quoted = line != "" && (quoted || line[0] == '>'); quoted {
			line = ">"
		}
		lines = append(lines, line)
	}
	return lines
}

// listedBelow reads the lines that start with a reference. After a gap, only a list goes on.
func listedBelow(lines []string) (found []Reference) {
	gap := false
	for _, line := range lines {
		if line == "" {
			gap = len(found) > 0
			continue
		}
		mark := listItem.FindString(line)
		named := leadingReferences(line[len(mark):])
		if len(named) == 0 || gap && mark == "" {
			break
		}
		found, gap = append(found, named...), false
	}
	return found
}

func leadingReferences(text string) (found []Reference) {
	for entry := nextBlocker.FindStringSubmatch(text); entry != nil; entry = nextBlocker.FindStringSubmatch(text) {
		found, text = append(found, referencesIn(entry[1]+entry[2])...), text[len(entry[0]):]
	}
	return found
}
