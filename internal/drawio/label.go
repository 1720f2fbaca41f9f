package drawio

import (
	"math"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/text/width"
)

// label is a cell's text, broken into lines.
type label struct {
	style       style
	text, align string
	lines       []string
	size        float64
	at          box
}

const lineHeight = 1.25

func newLabel(value string, s style) label { return textLabel(plainText(value, s), s) }

func plainText(value string, s style) string {
	if s["html"] == "1" || strings.Contains(value, "<br") {
		return htmlText(value)
	}
	return value
}

func textLabel(text string, s style) label {
	const longest, smallest = 2000, 9
	if letters := []rune(text); len(letters) > longest {
		text = string(letters[:longest]) + "…"
	}
	return label{style: s, text: strings.TrimSpace(text), align: s["align"], size: max(s.number("fontSize", 12, 48), smallest)}
}

func (l label) bold() bool { return math.Mod(l.style.number("fontStyle", 0, 15), 2) == 1 }

func (l label) extent() point { return l.at.extent() }

// wrapped breaks the text to fit a width, where it can, and measures it.
func (l label) wrapped(room float64) label {
	em := l.size
	if l.bold() {
		em *= 1.1
	}
	l.lines, l.at = nil, box{}
	for line := range strings.Lines(l.text) {
		l.lines = append(l.lines, wrap(line, room/em)...)
	}
	for _, line := range l.lines {
		l.at.Width = max(l.at.Width, ems(line)*em)
	}
	l.at.Height = float64(len(l.lines)) * l.size * lineHeight
	return l
}

// aligned returns the box that the label fills in an area.
func (l label) aligned(area box) box {
	shift := map[string]float64{"left": -0.5, "top": -0.5, "right": 0.5, "bottom": 0.5}
	spare := area.extent().minus(l.extent())
	return around(area.centre().plus(point{shift[l.align] * spare.X, shift[l.style["verticalAlign"]] * spare.Y}), l.extent())
}

var breaksLine = regexp.MustCompile(`^(div|p|li|tr|hr|h[1-6])$`)

func htmlText(source string) string {
	var text strings.Builder
	tokenizer := html.NewTokenizer(strings.NewReader(source))
	for tokenizer.Next() != html.ErrorToken {
		switch token := tokenizer.Token(); {
		case token.Type == html.TextToken:
			text.WriteString(token.Data)
		case token.Data == "br" || breaksLine.MatchString(token.Data) && !strings.HasSuffix(text.String(), "\n"):
			text.WriteString("\n")
		}
	}
	return text.String()
}

func isWide(r rune) bool {
	kind := width.LookupRune(r).Kind()
	return kind == width.EastAsianWide || kind == width.EastAsianFullwidth
}

// ems estimates the width of text in a sans-serif font.
func ems(text string) (sum float64) {
	for _, r := range text {
		switch {
		case isWide(r), strings.ContainsRune("MW@%→←", r):
			sum++
		case strings.ContainsRune(" iljtf.,:;'|!()/", r):
			sum += 0.32
		case r == 'm' || r == 'w':
			sum += 0.85
		case unicode.IsUpper(r):
			sum += 0.75
		default:
			sum += 0.58
		}
	}
	return sum
}

// wrap breaks a line at spaces and beside wide characters to fit room, in ems.
func wrap(text string, room float64) []string {
	var lines []string
	line, used := "", 0.0
	for _, word := range words(text) {
		if line != "" && used+ems(word) > room {
			lines, line, used = append(lines, line), "", 0
			word = strings.TrimPrefix(word, " ")
		}
		line, used = line+word, used+ems(word)
	}
	return append(lines, line)
}

// words splits text where a line may break. A word keeps the space before it.
func words(text string) []string {
	const neverFirst = "、。，．）」』！？ー"
	var all []string
	previous := ' '
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if !unicode.IsPrint(r) {
			continue
		}
		beside := previous != ' ' && (isWide(r) || isWide(previous)) && !strings.ContainsRune(neverFirst, r)
		if len(all) == 0 || r == ' ' || beside {
			all = append(all, "")
		}
		all[len(all)-1] += string(r)
		previous = r
	}
	return all
}
