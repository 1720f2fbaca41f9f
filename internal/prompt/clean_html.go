package prompt

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/atelier-works/factory/internal/prompt/markup"
)

var commentMark = regexp.MustCompile(`<!--|-->`)

// matchComments finds where each comment ends: at the mark that balances it,
// else at the first one. A comment with neither is not in the result.
func matchComments(text string, spans []markup.Span) map[int]int {
	if !strings.Contains(text, "<!--") {
		return nil
	}
	ends := map[int]int{}
	var open, fresh []int
	for _, mark := range commentMark.FindAllStringIndex(text, -1) {
		for len(spans) > 0 && (spans[0].Kind != markup.Code || spans[0].End <= mark[0]) {
			spans = spans[1:]
		}
		if len(spans) > 0 && spans[0].Start <= mark[0] {
			continue
		}
		if text[mark[0]] == '<' {
			open, fresh = append(open, mark[0]), append(fresh, mark[0])
		} else if len(open) > 0 {
			for _, start := range append(fresh, open[len(open)-1]) {
				ends[start] = mark[1]
			}
			open, fresh = open[:len(open)-1], nil
		}
	}
	return ends
}

// commentEnd lets an unclosed comment hide the rest of the text where a browser
// would, and the rest of its paragraph elsewhere.
func (c *cleaner) commentEnd(start int) int {
	if end, closed := c.commentEnds[start]; closed {
		return end
	}
	if length := strings.Index(c.text[start:], "\n\n"); length >= 0 && start >= c.htmlEnd {
		return start + length
	}
	return len(c.text)
}

// encodedRun matches a stretch that could spell a comment's mark.
var encodedRun = regexp.MustCompile(`(?:[<!>-]|&(?:amp;)*#?\w{1,32};){3,}`)

func decodeCommentMarks(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	return encodedRun.ReplaceAllStringFunc(text, func(run string) string {
		if decoded := decodeEntity(run); commentMark.MatchString(decoded) {
			return decoded
		}
		return run
	})
}

// tagEnd reads a tag as a browser does, for which one that is never closed
// takes the rest. It returns start when no tag is there.
func tagEnd(text string, start int) int {
	rest := text[start:]
	if len(rest) < 2 {
		return start
	}
	named := tagName.MatchString(rest[:min(3, len(rest))])
	if !named && !strings.ContainsRune("!?/", rune(rest[1])) {
		return start
	}
	if strings.HasPrefix(rest, "<![CDATA[") || rest[1] == '?' {
		_, after, _ := strings.Cut(rest, map[byte]string{'!': "]]>", '?': "?>"}[rest[1]])
		return len(text) - len(after)
	}
	var quote, previous byte
	lineStart := false
	for i := 1; i < len(rest); i++ {
		switch b := rest[i]; {
		case quote != 0:
			if b == quote {
				quote = 0
			}
		case b == ' ' || b == '\t' || b == '\n':
			lineStart = lineStart || b == '\n'
		case b == '>' && lineStart && inQuote(text, start): // the mark of a block quote
		case b == '>':
			return start + i + 1
		default:
			if named && previous == '=' && (b == '"' || b == '\'') {
				quote = b
			}
			previous, lineStart = b, false
		}
	}
	return len(text)
}

func inQuote(text string, at int) bool {
	const near = 200
	line := text[max(0, at-near):at]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	return len(line) == near || strings.HasPrefix(strings.TrimLeft(line, " \t-*+.)0123456789"), ">")
}

var (
	tagName     = regexp.MustCompile(`^</?([A-Za-z][^\s/>]*)`)
	hidingStyle = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*(hidden|collapse)|` +
		`(opacity|font-size)\s*:\s*0+(\.0+)?([^.\d]|$)|color\s*:\s*transparent`)
	// shownTag matches the elements that GitHub draws, or prints as text. It drops other tags.
	shownTag = regexp.MustCompile(`^(h[1-6]|a|b|i|p|q|s|br|hr|em|tt|ol|ul|li|dl|dt|dd|tr|td|th|rt|img|div|pre|ins|del|` +
		`sup|sub|kbd|var|code|samp|span|ruby|table|thead|tbody|tfoot|strong|strike|details|summary|blockquote|` +
		`script|style|title|iframe|textarea)$`)
	hidingTag = regexp.MustCompile(`^(script|style|template|title|head|noscript|noembed|noframes|iframe|object|` +
		`textarea|select|datalist|dialog|svg|math|video|audio|canvas|rp)$`)
	voidTag = regexp.MustCompile(`^(img|br|hr|input|source|meta|link|wbr)$`)
)

// readTag returns the zero Token for a declaration or half a tag.
func readTag(source string) html.Token {
	if !tagName.MatchString(source) {
		return html.Token{}
	}
	tokenizer := html.NewTokenizer(strings.NewReader(source))
	tokenizer.Next()
	return tokenizer.Token()
}

func attribute(tag html.Token, name string) (string, bool) {
	at := slices.IndexFunc(tag.Attr, func(a html.Attribute) bool { return a.Key == name })
	if at < 0 {
		return "", false
	}
	return tag.Attr[at].Val, true
}

// tag writes the tag in text[start:end] with no attribute but its address, and
// returns where to go on, which is past the element when that is hidden.
func (c *cleaner) tag(start, end int) int {
	tag := readTag(c.text[start:end])
	name := tag.Data
	if tag.Type != html.EndTagToken {
		style, _ := attribute(tag, "style")
		_, hidden := attribute(tag, "hidden")
		hidden = hidden || hidingStyle.MatchString(style)
		if hidden && voidTag.MatchString(name) {
			return end
		}
		// Inside a sentence, a lone <script> is someone talking about one.
		if hidden || hidingTag.MatchString(name) && (start < c.htmlEnd || c.closes(name, end)) {
			return elementEnd(c.text, name, end)
		}
	}
	// A quotation may be of anyone's words.
	if source := c.text[start:end]; c.keepsTypes && name != "" && !strings.ContainsAny(source, "=\n") && !inQuote(c.text, start) {
		c.prose.WriteString(source)
		return end
	}
	if !shownTag.MatchString(name) {
		return end
	}
	key := map[string]string{"a": "href", "img": "src"}[name]
	target, _ := attribute(tag, key)
	tag.Attr = nil
	target = address(target)
	if target != "" {
		tag.Attr = []html.Attribute{{Key: key, Val: target}}
	}
	c.prose.WriteString(tag.String())
	return end
}

// closes reports whether an end tag for name follows from.
func (c *cleaner) closes(name string, from int) bool {
	for rest := c.text[from:]; !c.unclosed[name]; {
		var found bool
		if _, rest, found = strings.Cut(rest, "</"); !found {
			c.unclosed[name] = true
		} else if startsWithName(rest, name) {
			return true
		}
	}
	return false
}

// elementEnd returns the end of the element whose content starts at from.
func elementEnd(text, name string, from int) int {
	rest := text[from:]
	for depth := 1; depth > 0 && rest != ""; {
		_, rest, _ = strings.Cut(rest, "<")
		switch {
		case startsWithName(rest, name):
			depth++
		case strings.HasPrefix(rest, "/") && startsWithName(rest[1:], name):
			depth--
			_, rest, _ = strings.Cut(rest, ">")
		case strings.HasPrefix(rest, "!--"):
			_, rest, _ = strings.Cut(rest, "-->")
		}
	}
	return len(text) - len(rest)
}

func startsWithName(text, name string) bool {
	return len(text) > len(name) && strings.ContainsRune(" \t\n/>", rune(text[len(name)])) &&
		strings.EqualFold(text[:len(name)], name)
}
