package drawio

import (
	"cmp"
	"fmt"
	"html"
	"strings"
)

// SVG draws source, its pages one below another, as an <svg> element that is
// safe to put in a page. It has no script, link, id or style, and takes its
// default colours from the page's color and color-scheme.
func SVG(source string) (string, error) {
	const margin = 12
	diagrams, err := read(source)
	if err != nil {
		return "", err
	}
	var pages strings.Builder
	var width, height float64
	effortLeft := maxEffort
	for _, d := range diagrams {
		p, err := layOut(d, &effortLeft)
		if err != nil {
			return "", err
		}
		c := draw(p)
		fmt.Fprintf(&pages, "<g transform=\"translate(%.1f %.1f)\">\n%s</g>\n",
			margin-c.extent.X, height+margin-c.extent.Y, &c.out)
		width, height = max(width, c.extent.Width+2*margin), height+c.extent.Height+2*margin
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %.0f %.0f" width="%.0[1]f" height="%.0[2]f" `+
		"font-family=\"Helvetica, Arial, sans-serif\">\n%s</svg>", width, height, &pages), nil
}

// canvas is one page being drawn.
type canvas struct {
	out     strings.Builder
	extent  box
	covered bool
	filled  []filledArea
}

type filledArea struct {
	box
	colour string
}

func draw(p *picture) *canvas {
	c := &canvas{}
	for _, s := range p.shapes {
		c.shape(s)
	}
	for _, l := range p.links {
		c.link(l)
	}
	return c
}

func (c *canvas) printf(format string, args ...any) { fmt.Fprintf(&c.out, format, args...) }

func (c *canvas) cover(b box) {
	if c.covered {
		b = b.union(c.extent)
	}
	c.extent, c.covered = b, true
}

// background returns the colour that is on top at p.
func (c *canvas) background(p point) string {
	colour := paper
	for _, area := range c.filled {
		if area.contains(p) && area.colour != "none" {
			colour = area.colour
		}
	}
	return colour
}

func (c *canvas) shape(s *shape) {
	b, fill := s.box, s.style.colour("fillColor", "none")
	c.cover(b)
	paint := `fill="` + fill + `" ` + s.style.stroke()
	switch outline := s.outline(); {
	case outline == "none":
		c.printf("<rect %s fill=\"%s\"/>\n", b.attributes(), fill)
	case outline == "ellipse":
		c.printf("<ellipse cx=\"%.1f\" cy=\"%.1f\" rx=\"%.1f\" ry=\"%.1f\" %s/>\n", b.centre().X, b.centre().Y, b.Width/2, b.Height/2, paint)
	case outline == "rhombus":
		c.printf("<polygon points=\"%s\" %s/>\n", pointList(b.at(0.5, 0), b.at(1, 0.5), b.at(0.5, 1), b.at(0, 0.5)), paint)
	case outline == "cylinder":
		arc := func(sweep int, across float64) string {
			return fmt.Sprintf("a%.1f %.1f 0 0 %d %.1f 0", b.Width/2, lidHeight, sweep, across)
		}
		c.printf("<path d=\"M%.1f %.1f%sv%.1f%sz\" %s/>\n", b.X, b.Y+lidHeight, arc(1, b.Width), b.Height-2*lidHeight, arc(1, -b.Width), paint)
		c.printf("<path d=\"M%.1f %.1f%s\" %s/>\n", b.X, b.Y+lidHeight, arc(0, b.Width), paint)
	case s.isContainer():
		// It is only tinted: links and their text have the page's colour, and could be lost on its own.
		c.printf("<rect %s fill=\"%s\" fill-opacity=\"0.12\" %s/>\n", b.attributes(), fill, s.style.stroke())
		fill = "none"
	case s.style["rounded"] == "1":
		c.printf("<rect %s rx=\"%.1f\" %s/>\n", b.attributes(), min(10, 0.15*min(b.Width, b.Height)), paint)
	default:
		c.printf("<rect %s %s/>\n", b.attributes(), paint)
	}
	c.filled = append(c.filled, filledArea{b, fill})
	c.label(s.label)
}

func (c *canvas) link(l *link) {
	for _, stroke := range l.strokes {
		for _, p := range stroke {
			c.cover(box{point: p})
		}
		c.printf("<polyline points=\"%s\" fill=\"none\" %s/>\n", pointList(stroke...), l.style.stroke())
	}
	first, last := l.strokes[0], l.strokes[len(l.strokes)-1]
	c.arrow(l.style, cmp.Or(l.style["startArrow"], "none"), l.style["startFill"], first[1], first[0])
	c.arrow(l.style, l.style["endArrow"], l.style["endFill"], last[len(last)-2], last[len(last)-1])
	c.label(l.label)
}

func (c *canvas) arrow(s style, kind, filled string, from, tip point) {
	const length = 8
	step := tip.minus(from)
	if kind == "none" || step.length() == 0 {
		return
	}
	back := step.times(-length / step.length())
	side := point{-back.Y, back.X}.times(0.45)
	colour := s.onPage("strokeColor")
	element, fill := "polygon", colour
	if kind == "open" {
		element, fill = "polyline", "none"
	} else if filled == "0" {
		fill = paper
	}
	c.printf("<%s points=\"%s\" fill=\"%s\" stroke=\"%s\"/>\n",
		element, pointList(tip.plus(back).plus(side), tip, tip.plus(back).minus(side)), fill, colour)
}

func (c *canvas) label(l label) {
	if len(l.lines) == 0 {
		return
	}
	c.cover(l.at)
	anchor, x := "middle", l.at.centre().X
	switch l.align {
	case "left":
		anchor, x = "start", l.at.X
	case "right":
		anchor, x = "end", l.at.X+l.at.Width
	}
	font := fmt.Sprintf(`font-size="%.1f" text-anchor="%s" fill="%s"`, l.size, anchor, l.style.textOn(c.background(l.at.centre())))
	if l.bold() {
		font += ` font-weight="bold"`
	}
	c.printf(`<text %s>`, font)
	for i, line := range l.lines {
		baseline := l.at.Y + l.size*(lineHeight*float64(i)+0.97)
		c.printf(`<tspan x="%.1f" y="%.1f">%s</tspan>`, x, baseline, html.EscapeString(line))
	}
	c.printf("</text>\n")
}
