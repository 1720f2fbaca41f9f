package drawio

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const (
	ink = "currentColor"
	// paper is the system colour of the page, which follows its color-scheme.
	paper = "Canvas"
)

// style is a cell's "ellipse;fillColor=#dae8fc;…". A bare word is the shape.
type style map[string]string

// UnmarshalText reads the style attribute.
func (s *style) UnmarshalText(text []byte) error {
	*s = style{}
	for part := range strings.SplitSeq(string(text), ";") {
		if key, value, found := strings.Cut(strings.TrimSpace(part), "="); found {
			(*s)[key] = value
		} else {
			(*s)["shape"] = cmp.Or((*s)["shape"], key)
		}
	}
	return nil
}

// number returns fallback unless the value is from 0 to most.
func (s style) number(key string, fallback, most float64) float64 {
	if n, err := strconv.ParseFloat(s[key], 64); err == nil && n >= 0 && n <= most {
		return n
	}
	return fallback
}

var hexColour = regexp.MustCompile(`^#([0-9a-fA-F]{3}){1,2}$`)

// colour returns fallback unless the value is "none" or hexadecimal.
func (s style) colour(key, fallback string) string {
	if s[key] == "none" || hexColour.MatchString(s[key]) {
		return s[key]
	}
	return fallback
}

// onPage returns the colour of something that is drawn on the page itself. It replaces
// a colour near black or white, which would vanish in one of the themes.
func (s style) onPage(key string) string {
	colour := s.colour(key, ink)
	if level := brightness(colour); level < 0.3 || level > 0.9 {
		return ink
	}
	return colour
}

// brightness is from 0 to 1, and NaN for a colour that is not hexadecimal.
func brightness(colour string) float64 {
	digits, isHex := strings.CutPrefix(colour, "#")
	if !isHex {
		return math.NaN()
	}
	size, sum := len(digits)/3, 0.0
	for i, weight := range []float64{0.299, 0.587, 0.114} {
		channel, _ := strconv.ParseUint(strings.Repeat(digits[i*size:(i+1)*size], 2/size), 16, 8)
		sum += weight * float64(channel) / 255
	}
	return sum
}

// textOn returns a colour for the cell's text that can be read on background.
func (s style) textOn(background string) string {
	level := brightness(background)
	switch own := s.colour("fontColor", ""); {
	case math.IsNaN(level):
		return strings.Replace(s.onPage("fontColor"), "none", ink, 1)
	case math.Abs(brightness(own)-level) > 0.4:
		return own
	case level > 0.5:
		return "#1f2328"
	}
	return "#ffffff"
}

// stroke returns the attributes of the cell's outline or line.
func (s style) stroke() string {
	attributes := `stroke="` + s.onPage("strokeColor") + `" stroke-width="` +
		strconv.FormatFloat(s.number("strokeWidth", 1, 20), 'f', 1, 64) + `"`
	if s["dashed"] == "1" {
		attributes += ` stroke-dasharray="5 4"`
	}
	return attributes
}
