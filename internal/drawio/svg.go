package drawio

import (
	"fmt"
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
	for _, d := range diagrams {
		c := draw(d)
		fmt.Fprintf(&pages, "<g transform=\"translate(%.1f %.1f)\">\n%s</g>\n",
			margin-c.extent.X, height+margin-c.extent.Y, &c.out)
		width, height = max(width, c.extent.Width+2*margin), height+c.extent.Height+2*margin
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %.0f %.0f" width="%.0[1]f" height="%.0[2]f" `+
		"font-family=\"Helvetica, Arial, sans-serif\">\n%s</svg>", width, height, &pages), nil
}

// canvas is one page being drawn.
type canvas struct {
	*diagram
	out     strings.Builder
	extent  box
	covered bool
	filled  []patch
}

// patch is an area that has a colour of its own.
type patch struct {
	box
	colour string
}

// draw puts shapes under lines, and lines under their labels.
func draw(d *diagram) *canvas {
	c := &canvas{diagram: d}
	routes := map[*cell][]point{}
	for _, cell := range d.drawn {
		if parent := d.cells[cell.Parent]; cell.Vertex == "1" && (parent == nil || parent.Edge != "1") {
			c.vertex(cell)
		}
	}
	for _, cell := range d.drawn {
		if cell.Edge == "1" {
			routes[cell] = d.route(cell)
			c.edge(cell.Style, routes[cell])
		}
	}
	for _, cell := range d.drawn {
		if route := routes[cell]; route != nil {
			c.edgeLabel(cell, route)
		} else if route := routes[d.cells[cell.Parent]]; route != nil {
			c.edgeLabel(cell, route)
		}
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
	for _, patch := range c.filled {
		if patch.contains(p) {
			colour = patch.colour
		}
	}
	return colour
}

func (c *canvas) vertex(v *cell) {
	b, s := c.bounds(v), v.Style
	c.cover(b)
	fill, stroke := s.colour("fillColor", "none"), s.stroke()
	paint := `fill="` + fill + `" ` + stroke
	area, painted := b, b
	switch shape := s["shape"]; {
	case shape == "group" || shape == "text" || shape == "edgeLabel":
		c.printf("<rect %s fill=\"%s\"/>\n", b.attributes(), fill)
	case strings.Contains(shape, "llipse"):
		c.printf("<ellipse cx=\"%.1f\" cy=\"%.1f\" rx=\"%.1f\" ry=\"%.1f\" %s/>\n",
			b.centre().X, b.centre().Y, b.Width/2, b.Height/2, paint)
	case shape == "rhombus":
		c.printf("<polygon points=\"%s\" %s/>\n", pointList(b.at(0.5, 0), b.at(1, 0.5), b.at(0.5, 1), b.at(0, 0.5)), paint)
	case strings.HasPrefix(shape, "cylinder") || shape == "datastore":
		area = c.cylinder(b, paint)
	case shape == "swimlane":
		painted = c.swimlane(b, s, paint)
		area = painted
	case shape == "umlLifeline":
		area.Height = min(b.Height, s.number("size", 40, 1000))
		painted = area
		c.printf("<rect %s %s/>\n", area.attributes(), paint)
		c.edge(style{"dashed": "1", "endArrow": "none"}, []point{area.at(0.5, 1), b.at(0.5, 1)})
	case s["rounded"] == "1":
		c.printf("<rect %s rx=\"%.1f\" %s/>\n", b.attributes(), min(12, 0.15*min(b.Width, b.Height)), paint)
	default:
		c.printf("<rect %s %s/>\n", b.attributes(), paint)
	}
	if fill != "none" {
		c.filled = append(c.filled, patch{painted, fill})
	}
	c.vertexLabel(v, area)
}

func (c *canvas) vertexLabel(v *cell, area box) {
	switch v.Style["verticalLabelPosition"] {
	case "top":
		area.Y -= area.Height
	case "bottom":
		area.Y += area.Height
	}
	if centre := area.centre(); v.Style["horizontal"] == "0" {
		c.printf("<g transform=\"rotate(-90 %.1f %.1f)\">\n", centre.X, centre.Y)
		defer c.printf("</g>\n")
		area = box{centre.minus(point{area.Height / 2, area.Width / 2}), area.Height, area.Width}
	}
	const narrowest = 80 // below this, a shape is an icon and its label runs past it
	l := newLabel(v, max(area.Width-8, narrowest))
	at := l.place(area)
	c.label(l, at, c.background(at.centre()))
}

// cylinder returns the area below the lid.
func (c *canvas) cylinder(b box, paint string) box {
	lid := min(10, b.Height/5)
	arc := func(sweep int, across float64) string {
		return fmt.Sprintf("a%.1f %.1f 0 0 %d %.1f 0", b.Width/2, lid, sweep, across)
	}
	c.printf("<path d=\"M%.1f %.1f%sv%.1f%sz\" %s/>\n", b.X, b.Y+lid, arc(1, b.Width), b.Height-2*lid, arc(1, -b.Width), paint)
	c.printf("<path d=\"M%.1f %.1f%s\" %s/>\n", b.X, b.Y+lid, arc(0, b.Width), paint)
	return box{b.plus(point{0, 1.5 * lid}), b.Width, b.Height - 1.5*lid}
}

// swimlane returns the area of the title.
func (c *canvas) swimlane(b box, s style, paint string) box {
	title, size := b, s.number("startSize", 23, 1000)
	if s["horizontal"] == "0" {
		title.Width = min(size, b.Width)
	} else {
		title.Height = min(size, b.Height)
	}
	body := s.colour("swimlaneFillColor", "none")
	if body != "none" {
		c.filled = append(c.filled, patch{b, body})
	}
	c.printf("<rect %s fill=\"%s\" %s/>\n<rect %s %s/>\n", b.attributes(), body, s.stroke(), title.attributes(), paint)
	return title
}
