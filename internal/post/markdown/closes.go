package markdown

import (
	"regexp"
	"slices"
	"strconv"
)

var closesNumber = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+#(\d+)\b`)

// Closes reports whether a description names an issue of its own repository with one of GitHub's closing keywords.
func Closes(description string, number int) bool {
	names := func(match []string) bool { return match[1] == strconv.Itoa(number) }
	return slices.ContainsFunc(closesNumber.FindAllStringSubmatch(description, -1), names)
}
