package terminal

import (
	"fmt"
	"image/color"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Line is a line of text, in the pieces in which it was printed.
type Line []Span

// Span is text of one style.
type Span struct {
	Text string
	Style
}

// Style is how text looks. A colour is 0 for the default, or else one more than its number among the basic sixteen.
type Style struct {
	Colour, Background           uint8
	Bold, Dim, Underline, Invert bool
}

// Plain is the text alone.
func (l Line) Plain() string {
	if len(l) == 1 {
		return l[0].Text
	}
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.Text)
	}
	return text.String()
}

// Coded is the text with codes for its styles and no others. Read turns it back.
func (l Line) Coded() string {
	var text strings.Builder
	var style Style
	for _, span := range l {
		if span.Style != style {
			style = span.Style
			text.WriteString(style.code())
		}
		text.WriteString(span.Text)
	}
	if style != (Style{}) {
		text.WriteString(Style{}.code())
	}
	return text.String()
}

func (l Line) size() (bytes int) {
	for _, span := range l {
		bytes += len(span.Text)
	}
	return bytes
}

func (l Line) shortened() Line {
	if len(l) == 0 {
		return l
	}
	last := &l[len(l)-1]
	_, size := utf8.DecodeLastRuneInString(last.Text)
	if last.Text = last.Text[:len(last.Text)-size]; last.Text == "" {
		return l[:len(l)-1]
	}
	return l
}

func (s Style) code() string {
	var code strings.Builder
	code.WriteString("\x1b[0")
	for i, on := range []bool{s.Bold, s.Dim, s.Underline, s.Invert} {
		if on {
			code.WriteString([]string{";1", ";2", ";4", ";7"}[i])
		}
	}
	for i, colour := range []uint8{s.Colour, s.Background} {
		if colour > 0 {
			fmt.Fprint(&code, ";", 30+10*i+int(colour-1)%8+int(colour-1)/8*60)
		}
	}
	return code.String() + "m"
}

var colons = strings.NewReplacer("::", ";", ":", ";")

// numbers reads a sequence's parameters. There is always one, and what is no number is 0.
func numbers(parameters string) (all []int) {
	for field := range strings.SplitSeq(colons.Replace(parameters), ";") {
		number, _ := strconv.ParseUint(field, 10, 16)
		all = append(all, int(number))
	}
	return all
}

// with applies the parameters of "select graphic rendition".
func (s Style) with(parameters string) Style {
	for rest := numbers(parameters); len(rest) > 0; rest = rest[1:] {
		switch code := rest[0]; {
		case code == 0:
			s = Style{}
		case code == 1:
			s.Bold = true
		case code == 2:
			s.Dim = true
		case code == 22:
			s.Bold, s.Dim = false, false
		case code == 4, code == 24:
			s.Underline = code == 4
		case code == 7, code == 27:
			s.Invert = code == 7
		case code/10 == 3, code/10 == 9:
			s.Colour, rest = colourOf(rest)
		case code/10 == 4, code/10 == 10:
			s.Background, rest = colourOf(rest)
		}
	}
	return s
}

// colourOf reads the colour that opens codes. What it returns begins with the last code that it took.
func colourOf(codes []int) (uint8, []int) {
	switch basic := byte(codes[0] % 10); {
	case basic < 8 && codes[0] >= 90:
		return basic + 9, codes
	case basic < 8:
		return basic + 1, codes
	case basic == 8 && len(codes) >= 3 && codes[1] == 5:
		return uint8(ansi.Convert16(ansi.IndexedColor(byte(codes[2])))) + 1, codes[2:]
	case basic == 8 && len(codes) >= 5 && codes[1] == 2:
		return uint8(ansi.Convert16(color.RGBA{R: byte(codes[2]), G: byte(codes[3]), B: byte(codes[4]), A: 255})) + 1, codes[4:]
	}
	return 0, codes
}
