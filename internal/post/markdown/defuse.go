// Package markdown prepares text for GitHub: it takes the side effects out of
// what a model wrote, marks a post as factory's, and fits it to the size limit.
// It does no I/O.
package markdown

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/atelier-works/factory/internal/prompt/markup"
)

// wordJoiner draws nothing, but parts two characters that mean something together.
const wordJoiner = "\u2060"

// Defuse returns Markdown that reads like text but cannot mention anyone, close
// an issue, forge a marker, load an image, or hold HTML or control characters.
// Code keeps its text, and a fence that was left open is closed.
//
// The result is safe as blocks of its own: put a blank line before and after
// it, and do not indent it or put it in a table.
func Defuse(text string) string {
	// An escape can move where code begins, so the text is read again until
	// nothing changes.
	const passes = 5
	text = markup.PlainLines(text)
	defused := text
	for range passes {
		defused = strings.TrimRight(defused, " \t\n")
		layout := markup.ParseEscaped(defused)
		if layout.Understood < len(defused) {
			break
		}
		next := defuseOnce(defused, layout)
		if next == defused {
			return defused
		}
		defused = next
	}
	return Code(text, "")
}

func defuseOnce(text string, layout markup.Layout) string {
	var out strings.Builder
	at := 0
	for _, span := range layout.Spans {
		if span.Kind == markup.Code && span.Start >= at {
			out.WriteString(defuseProse(text[at:span.Start]))
			out.WriteString(markup.ShowInvisible(text[span.Start:span.End]))
			at = span.End
		}
	}
	out.WriteString(defuseProse(text[at:]))
	if layout.Closer != "" {
		out.WriteString("\n" + layout.Closer)
	}
	return out.String()
}

var (
	// active matches what has to be escaped, and the escapes that stay as they are.
	active   = regexp.MustCompile("\\\\\\\\|\\\\?[<`]|&#?\\w+;|!\\[|\\]:")
	autolink = regexp.MustCompile(`<(https?://[^\s<>]+)>`)
	webURL   = regexp.MustCompile(`https?://[^\s<>]+`)
)

func defuseProse(text string) string {
	text = autolink.ReplaceAllString(markup.DropInvisible(text), "[$1]($1)")
	text = active.ReplaceAllStringFunc(keepOpen(text, wordJoiner), func(found string) string {
		switch found {
		case `\\`, "&lt;", "&gt;", "&amp;", "&quot;", "&#96;":
			return found
		case "<", `\<`:
			return "&lt;"
		case "`", "\\`": // left alone, GitHub might pair it differently
			return "&#96;"
		case "![":
			return "!" + wordJoiner + "["
		case "]:": // a definition would hide its text
			return `]\:`
		}
		return "&amp;" + found[1:]
	})
	text = webURL.ReplaceAllStringFunc(text, func(url string) string { return strings.ReplaceAll(url, "@", "%40") })
	return breakMentions(text, wordJoiner)
}

// breakMentions puts gap after each @ that could start a mention. One that
// follows a letter or digit is in an address or a version, and mentions nobody.
func breakMentions(text, gap string) string {
	var out strings.Builder
	for i := range len(text) {
		out.WriteByte(text[i])
		if text[i] == '@' && (i == 0 || !isAlphanumeric(text[i-1])) && i+1 < len(text) && text[i+1] > ' ' {
			out.WriteString(gap)
		}
	}
	return out.String()
}

func isAlphanumeric(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

var skipsCI = regexp.MustCompile(`(?i)\[\s*((?:skip|no)[ _-]*(?:ci|actions)|(?:ci|actions)[ _-]*skip)\s*\]|` +
	`\*\*\*(no_ci)\*\*\*|(skip-checks)\s*:`)

// DefuseLine returns one line of plain text, which cannot mention anyone, close an issue, hold a marker or skip CI.
func DefuseLine(text string) string {
	text = strings.Join(strings.Fields(markup.PlainLines(text)), " ")
	text = strings.Join(strings.Fields(markup.DropInvisible(text)), " ")
	text = strings.ReplaceAll(skipsCI.ReplaceAllString(text, "($1$2$3)"), "<!--", "<! --")
	return breakMentions(KeepOpen(text), " ")
}

var conventionalScope = regexp.MustCompile(`^\s*(\w+\((?:@[\w.-]+/[\w.-]+|#(\d+))\)!?:) (.*)$`)

// DefuseTitle is DefuseLine for a title or a commit's subject. It keeps a
// conventional scope that is a package, as in feat(@acme/ui), or the work's own issue.
func DefuseTitle(text string, issue int) string {
	parts := conventionalScope.FindStringSubmatch(text)
	if parts == nil || parts[2] != "" && parts[2] != strconv.Itoa(issue) {
		return DefuseLine(text)
	}
	return strings.TrimSpace(parts[1] + " " + DefuseLine(parts[3]))
}
