package testrun

import (
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/terminal"
)

// plain returns what a terminal would leave of text, on one line.
func plain(text string) string { return terminal.Plain(strings.ReplaceAll(text, "\n", "")) }

// shorten cuts a line to about maxShownLine bytes. Where it can it cuts between words, since half a secret cannot be masked.
func shorten(line string) string {
	if len(line) <= maxShownLine {
		return line
	}
	line = line[:maxShownLine]
	if space := strings.LastIndexByte(line, ' '); space > maxShownLine/2 {
		line = line[:space]
	}
	return strings.ToValidUTF8(line, "") + "…"
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

const digits = "0123456789"
