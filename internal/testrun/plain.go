package testrun

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// plain returns what a terminal would leave of one line, fit for JSON and for a text column.
func plain(line string) string {
	if !strings.ContainsFunc(line, unprintable) {
		return line
	}
	line = strings.ToValidUTF8(line, "?")
	if strings.Contains(line, "\x1b") {
		// Moving to the first column is how some progress bars return the carriage.
		line = strings.ToValidUTF8(ansi.Strip(strings.ReplaceAll(line, "\x1b[1G", "\r")), "?")
	}
	line = strings.TrimRight(line, "\r")
	return strings.Map(func(r rune) rune {
		if unprintable(r) && r != utf8.RuneError {
			return -1
		}
		return r
	}, line[strings.LastIndexByte(line, '\r')+1:])
}

func unprintable(r rune) bool {
	return r != '\t' && unicode.IsControl(r) || r == utf8.RuneError || r == '\ufeff'
}

func plainLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = plain(line)
	}
	return strings.Join(lines, "\n")
}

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
