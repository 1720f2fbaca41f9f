package work

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Shorten cuts text to at most limit characters, ending a cut text with an ellipsis.
func Shorten(text string, limit int) string {
	count, cut := 0, 0
	for offset := range text {
		if count == limit-1 {
			cut = offset
		}
		if count++; count > limit {
			return text[:cut] + "…"
		}
	}
	return text
}

// Sentence gives an error's text a capital and a full stop.
func Sentence(text string) string {
	text = strings.TrimSpace(text)
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	if last, _ := utf8.DecodeLastRuneInString(text); !strings.ContainsRune(".!?。！？…", last) {
		text += "."
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// Line puts text on one line.
func Line(text string) string { return strings.Join(strings.Fields(text), " ") }

// Printable replaces whatever could steer a terminal or reorder what it shows.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\r':
			return -1
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return utf8.RuneError
		}
		return r
	}, text)
}

// Count is a number with the noun that fits it.
func Count[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Indented returns the first lines of a command's output as a Markdown code block that it cannot leave.
func Indented(output string, lines int) string {
	all := strings.Split(strings.Trim(output, "\n"), "\n")
	all = all[:min(len(all), lines)]
	for i, line := range all {
		all[i] = "    " + Shorten(line, 200)
	}
	return strings.Join(all, "\n")
}

// tidyText drops what browsers and editors change unasked: line endings and outer space.
func tidyText(text string) string {
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
}

// NameList joins names from outside, such as those of checks, on one line of limited length.
func NameList(names []string) string { return Shorten(Line(strings.Join(names, ", ")), 300) }
