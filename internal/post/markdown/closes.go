package markdown

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var closesNumber = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+#(\d+)\b`)

// Closes reports whether a description names an issue of its own repository with one of GitHub's closing keywords.
func Closes(description string, number int) bool {
	names := func(match []string) bool { return match[1] == strconv.Itoa(number) }
	return slices.ContainsFunc(closesNumber.FindAllStringSubmatch(description, -1), names)
}

// closing matches a keyword and the start of the reference that it would close,
// with any emphasis, escapes or brackets among them. Case is ignored.
var closing = sync.OnceValue(func() *regexp.Regexp {
	const (
		noise     = `(?:[*_~\\\[\]]|\]\([^()\s]*\))*`
		gap       = `(?:[\s\p{Z}:*_~\\\[\]()<>]|\]\([^()\s]*\))*`
		reference = `(?:[\w.*~\\-]+/[\w.*~\\-]+)?#` + noise + `\d|gh` + noise + `-` + noise + `\d|` +
			`(?:\[[^\[\]\n]*\]\()?(?:https?://|www\.|github\.com)\S*/(?:issues|pull)/\d`
	)
	var keywords []string
	for word := range strings.FieldsSeq("closes closed close fixes fixed fix resolves resolved resolve") {
		keywords = append(keywords, strings.Join(strings.Split(word, ""), noise))
	}
	return regexp.MustCompile(`(?i)((?:\b|_)(?:` + strings.Join(keywords, "|") + `))(` + gap + `(?:` + reference + `))`)
})

// KeepOpen turns "fixes #1" into "fixes issue #1", which links and does not close.
func KeepOpen(text string) string { return keepOpen(text, " issue") }

// keepOpen puts inScope after a keyword that is the type of a conventional subject, as in fix(#1).
func keepOpen(text, inScope string) string {
	var out strings.Builder
	// The search goes on from the keyword, since a reference can hold another.
	for match := closing().FindStringSubmatchIndex(text); match != nil; match = closing().FindStringSubmatchIndex(text) {
		out.WriteString(text[:match[3]])
		if text = text[match[3]:]; strings.HasPrefix(text, "(#") {
			out.WriteString(inScope)
		} else {
			out.WriteString(" issue")
		}
	}
	return out.String() + text
}
