package terminal

import (
	"image/color"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Style is how text looks. A colour is 0 for the default, or else one more than its number among the basic sixteen.
type Style struct {
	Colour, Background           uint8
	Bold, Dim, Underline, Invert bool
}

func (s Style) code() string {
	code := "\x1b[0"
	if s.Bold {
		code += ";1"
	}
	if s.Dim {
		code += ";2"
	}
	if s.Underline {
		code += ";4"
	}
	if s.Invert {
		code += ";7"
	}
	return code + colourCode(s.Colour, 30) + colourCode(s.Background, 40) + "m"
}

// colourCode is the parameter for a colour, given that of black. The bright colours' are 60 higher.
func colourCode(colour uint8, black int) string {
	if colour == 0 {
		return ""
	}
	number := int(colour - 1)
	return ";" + strconv.Itoa(black+number%8+number/8*60)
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

// colourOf reads the colour at the start of codes. It also returns the codes from the last one that it used.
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
