package prompt

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/atelier-works/factory/internal/prompt/markup"
)

// Clean returns Markdown without what a person reading it on GitHub would not
// see: comments, alt text, link titles and definitions, hidden HTML and
// invisible characters. Code keeps its text, with invisible characters shown.
func Clean(text string) string { return clean(text, false) }

// clean is Clean, but with keepsTypes it leaves what only looks like a tag, as in Vec<u8>.
// GitHub hides that from readers too, so keep it only for trusted authors.
func clean(text string, keepsTypes bool) string {
	// The first pass removes all that is hidden. Later ones remove what only
	// looks hidden: an encoded comment, or one that a removal put together.
	const passes = 8
	text = markup.PlainLines(text)
	for range passes {
		cleaned := cleanOnce(text, keepsTypes)
		if cleaned == text {
			break
		}
		text = cleaned
	}
	return text
}

// cleanCode is for diffs, logs and files, where everything is visible to a
// reader but invisible characters. It writes those like <U+200B>.
func cleanCode(text string) string { return markup.ShowInvisible(text) }

// truncate keeps at most maxBytes of text, cut at a character, and adds a line
// that says how much is missing.
func truncate(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	cut := max(maxBytes, 0)
	for cut > 0 && !utf8.RuneStart(text[cut]) {
		cut--
	}
	return fmt.Sprintf("%s\n[The last %d of %d bytes are left out.]", text[:cut], len(text)-cut, len(text))
}

// cleaner makes one pass over a text.
type cleaner struct {
	text  string
	spans []markup.Span // those not reached yet
	out   strings.Builder
	prose strings.Builder // not written to out yet

	keepsTypes  bool
	htmlEnd     int             // where the latest HTML block ends
	commentEnds map[int]int     // by where each comment starts
	footnotes   map[string]bool // labels that are referred to and not defined yet
	unclosed    map[string]bool
}

func cleanOnce(text string, keepsTypes bool) string {
	layout := markup.Parse(text)
	if layout.Understood < len(text) {
		return strings.TrimSuffix(cleanOnce(untangled(text, layout.Understood), keepsTypes), tangledNote) + tangledNote
	}
	c := &cleaner{
		text: text, keepsTypes: keepsTypes, spans: layout.Spans, unclosed: map[string]bool{},
		commentEnds: matchComments(text, layout.Spans), footnotes: footnoteReferences(text, layout.Spans),
	}
	for at := 0; at < len(text); {
		at = c.step(at)
	}
	c.flush()
	return c.out.String()
}

const tangledNote = "\n(The rest is left out: its markup is too tangled to check for hidden text.)"

// untangled returns whole paragraphs before an offset, so that half a construct
// cannot show its inside. A bracket may be the half of a definition further on.
func untangled(text string, offset int) string {
	if bracket := strings.IndexByte(text[:offset], '['); bracket >= 0 && strings.Contains(text, "]:") {
		offset = bracket
	}
	return text[:strings.LastIndex(text[:offset], "\n\n")+1]
}

// step deals with whatever starts at an offset, and returns the next offset.
func (c *cleaner) step(at int) int {
	if len(c.spans) > 0 && c.spans[0].Start <= at {
		span := c.spans[0]
		c.spans = c.spans[1:]
		if span.End <= at {
			return at
		}
		return c.span(span, at)
	}
	if strings.HasPrefix(c.text[at:], "<!--") {
		return c.commentEnd(at)
	}
	if at < c.htmlEnd && c.text[at] == '<' {
		if end := tagEnd(c.text, at); end > at {
			return c.tag(at, end)
		}
	}
	c.prose.WriteByte(c.text[at])
	return at + 1
}

var (
	footnoteLabel = regexp.MustCompile(`\[\^[^\[\]\n]+\]`)
	// fenceInfo matches the words after a fence's language, which are never shown.
	fenceInfo = regexp.MustCompile("^(?:( {0,3}```+ ?[\\w+#.-]{0,20})[^`\n]*|( {0,3}~~~+ ?[\\w+#.-]{0,20}).*)(\n|$)")
)

// footnoteReferences returns the labels in plain prose. GitHub shows the first
// definition of each of those, and no other.
func footnoteReferences(text string, spans []markup.Span) map[string]bool {
	labels := map[string]bool{}
	for _, found := range footnoteLabel.FindAllStringIndex(text, -1) {
		for len(spans) > 0 && spans[0].End <= found[0] {
			spans = spans[1:]
		}
		if inSpan := len(spans) > 0 && spans[0].Start < found[1]; !inSpan && !strings.HasSuffix(text[:found[0]], `\`) {
			labels[strings.ToLower(text[found[0]:found[1]])] = true
		}
	}
	return labels
}

// span deals with a span from at on, which is past its start when a removal
// reached into it.
func (c *cleaner) span(span markup.Span, at int) int {
	source := c.text[at:span.End]
	switch span.Kind {
	case markup.Code:
		if at > span.Start {
			return at
		}
		c.flush()
		c.out.WriteString(cleanCode(fenceInfo.ReplaceAllString(source, "$1$2$3")))
	case markup.HTMLBlock:
		c.htmlEnd = span.End
		return at
	case markup.Footnote:
		if label := strings.ToLower(footnoteLabel.FindString(source)); c.footnotes[label] {
			delete(c.footnotes, label)
			return at
		}
	case markup.Tag:
		if strings.HasPrefix(source, "<!--") {
			return max(span.End, c.commentEnd(at))
		}
		if at == span.Start {
			return c.tag(at, span.End)
		}
	case markup.Image:
		c.prose.WriteString("![](" + address(span.URL) + ")")
	case markup.LinkEnd:
		c.prose.WriteString("](" + address(span.URL) + ")")
	case markup.Unseen:
	}
	return span.End
}

// address returns a link's target, unless it is a sentence in disguise.
func address(target string) string {
	if strings.ContainsAny(html.UnescapeString(target), " \t\n\"<>`") {
		return ""
	}
	if strings.Count(target, "(") != strings.Count(target, ")") {
		return strings.NewReplacer("(", "%28", ")", "%29").Replace(target)
	}
	return target
}

var (
	entity = regexp.MustCompile(`&(?:amp;)*(#?\w{1,32};)`)
	// Neither is hidden in every place, but neither is written to be read.
	definitionAsComment = regexp.MustCompile(`(?m)^[ \t>]*\[[^\]\n]*\](\(#?\))?:[ \t]*(#|<>)([ \t]+["'(].*)?$`)
	phantom             = regexp.MustCompile(`\\[hv]?phantom\s*\{[^$\n]*\}`)
)

func (c *cleaner) flush() {
	text := c.prose.String()
	c.prose.Reset()
	text = entity.ReplaceAllStringFunc(text, func(encoded string) string {
		if decoded := decodeEntity(encoded); strings.ContainsFunc(decoded, markup.Invisible) {
			return strings.ReplaceAll(decoded, "\r", "")
		}
		return encoded
	})
	text = decodeCommentMarks(markup.DropInvisible(text))
	if strings.Contains(text, ":") && strings.Contains(text, "[") { // spares most text a slow search
		text = definitionAsComment.ReplaceAllString(text, "")
	}
	c.out.WriteString(phantom.ReplaceAllString(text, ""))
}

// decodeEntity undoes any number of encodings of one character.
func decodeEntity(encoded string) string {
	return html.UnescapeString(entity.ReplaceAllString(encoded, "&$1"))
}
