package drawio

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/text/width"
)

// label is a cell's text, broken into lines.
type label struct {
	style         style
	lines         []string
	size          float64
	width, height float64
}

const lineHeight = 1.25

func newLabel(c *cell, room float64) label {
	const longest = 2000
	l := label{style: c.Style, size: c.Style.number("fontSize", 12, 200)}
	text := c.Value
	if c.Style["html"] == "1" || strings.Contains(text, "<br") {
		text = htmlText(text)
	}
	if letters := []rune(text); len(letters) > longest {
		text = string(letters[:longest]) + "…"
	}
	for line := range strings.Lines(strings.TrimSpace(text)) {
		l.lines = append(l.lines, wrap(line, room/l.size)...)
	}
	for _, line := range l.lines {
		l.width = max(l.width, ems(line)*l.size)
	}
	l.height = float64(len(l.lines)) * l.size * lineHeight
	return l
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
		case isWide(r):
			sum++
		case strings.ContainsRune(" iljtf.,:;'|!()/", r):
			sum += 0.32
		case unicode.IsUpper(r) || r == 'm' || r == 'w':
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

// place returns the box that the label fills when it is aligned in area.
func (l label) place(area box) box {
	const padding = 4
	shift := map[string]float64{"left": -1, "top": -1, "right": 1, "bottom": 1}
	return box{point{
		area.centre().X - l.width/2 + shift[l.style["align"]]*((area.Width-l.width)/2-padding),
		area.centre().Y - l.height/2 + shift[l.style["verticalAlign"]]*((area.Height-l.height)/2-padding),
	}, l.width, l.height}
}

func (c *canvas) label(l label, at box, background string) {
	if len(l.lines) == 0 {
		return
	}
	c.cover(at)
	anchor, x := "middle", at.centre().X
	switch l.style["align"] {
	case "left":
		anchor, x = "start", at.X
	case "right":
		anchor, x = "end", at.X+at.Width
	}
	font := fmt.Sprintf(`font-size="%.1f" text-anchor="%s" fill="%s"`, l.size, anchor, l.style.textOn(background))
	if math.Mod(l.style.number("fontStyle", 0, 15), 2) == 1 {
		font += ` font-weight="bold"`
	}
	c.printf(`<text %s>`, font)
	for i, line := range l.lines {
		baseline := at.Y + l.size*(lineHeight*float64(i)+0.97)
		c.printf(`<tspan x="%.1f" y="%.1f">%s</tspan>`, x, baseline, html.EscapeString(line))
	}
	c.printf("</text>\n")
}
