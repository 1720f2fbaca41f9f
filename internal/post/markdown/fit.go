package markdown

import (
	"strings"
	"unicode/utf16"

	"github.com/atelier-works/factory/internal/prompt/markup"
)

// MaxPost is the most characters that GitHub takes in a body.
const MaxPost = 65536

// Fit returns a whole post: body, then marker on a line of its own. A body that
// is too long is cut and followed by pointer, a sentence that says where the
// whole is.
func Fit(body, marker, pointer string) string {
	body = strings.TrimRight(markup.PlainLines(body), " \t\n")
	if length(body) <= MaxPost {
		if post := paragraphs(closeFence(body), marker); length(post) <= MaxPost {
			return post
		}
	}
	ending := paragraphs(prefix(pointer, MaxPost/8), marker)
	spans := markup.Parse(body).Spans
	for room := MaxPost - length(ending); ; {
		post := paragraphs(closeFence(cut(body, spans, room)), ending)
		over := length(post) - MaxPost
		if over <= 0 || room <= 0 {
			return post
		}
		room -= max(over, 16)
	}
}

// cut shortens body without leaving half a code span, whose text is not defused.
func cut(body string, spans []markup.Span, room int) string {
	kept := strings.TrimRight(prefix(body, room), " \t\n")
	for _, span := range spans {
		split := span.Kind == markup.Code && span.Start < len(kept) && len(kept) < span.End
		if split && markup.Parse(kept).Closer == "" {
			return strings.TrimRight(body[:span.Start], " \t\n")
		}
	}
	return kept
}

func closeFence(text string) string {
	if closer := markup.Parse(text).Closer; closer != "" {
		return text + "\n" + closer
	}
	return text
}

func paragraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}

// length counts UTF-16 units, the larger of the ways to count characters.
func length(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

func prefix(text string, units int) string {
	for at, r := range text {
		if units -= utf16.RuneLen(r); units < 0 {
			return text[:at]
		}
	}
	return text
}
