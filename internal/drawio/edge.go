package drawio

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// end is where an edge starts or stops: a shape, or a point, which has no size.
type end struct {
	box
	shape    string
	sideways bool // a point on the left or right side of its shape
	pinned   bool
}

// end finds one end of e. name is "source" or "target"; side is "exit" or "entry".
func (d *diagram) end(e *cell, id, name, side string) (end, bool) {
	v := d.cells[id]
	if v == nil || v.Vertex != "1" {
		p, ok := e.Geometry.named(name + "Point")
		return end{box: box{point: p.plus(d.origin(e))}}, ok
	}
	b := d.bounds(v)
	if x, y := e.Style.number(side+"X", -1, 1), e.Style.number(side+"Y", -1, 1); x >= 0 && y >= 0 {
		return end{box: box{point: b.at(x, y)}, pinned: true, sideways: math.Abs(x-0.5) > math.Abs(y-0.5)}, true
	}
	if v.Style["shape"] == "umlLifeline" && len(e.Geometry.Waypoints) > 0 {
		return end{box: box{point: point{b.centre().X, e.Geometry.Waypoints[0].Y + d.origin(e).Y}}}, true
	}
	return end{box: b, shape: v.Style["shape"]}, true
}

// holds reports whether p is within the end's outline.
func (e end) holds(p point) bool {
	from := p.minus(e.centre())
	x, y := math.Abs(from.X)/(e.Width/2), math.Abs(from.Y)/(e.Height/2)
	switch {
	case strings.Contains(e.shape, "llipse"):
		return math.Hypot(x, y) <= 1
	case e.shape == "rhombus":
		return x+y <= 1
	}
	return max(x, y) <= 1
}

// trim removes the start of line that is within the end's outline.
func (e end) trim(line []point) []point {
	first := slices.IndexFunc(line, func(p point) bool { return !e.holds(p) })
	if first <= 0 {
		return line
	}
	inside, outside := line[first-1], line[first]
	for range 24 {
		if middle := inside.plus(outside).times(0.5); e.holds(middle) {
			inside = middle
		} else {
			outside = middle
		}
	}
	return append([]point{outside}, line[first:]...)
}

// route returns the points of an edge, or nil when it lacks an end.
func (d *diagram) route(e *cell) []point {
	from, hasSource := d.end(e, e.Source, "source", "exit")
	to, hasTarget := d.end(e, e.Target, "target", "entry")
	if !hasSource || !hasTarget {
		return nil
	}
	line := []point{from.centre()}
	for _, p := range e.Geometry.Waypoints {
		line = append(line, p.plus(d.origin(e)))
	}
	line = append(line, to.centre())
	switch routing := e.Style["edgeStyle"]; {
	case len(line) == 2 && from == to: // a loop
		out := from.Width/2 + 24
		line = slices.Insert(line, 1, line[0].plus(point{0, -8}), line[0].plus(point{out, -8}),
			line[0].plus(point{out, 8}), line[0].plus(point{0, 8}))
	case routing == "" || routing == "none":
	case len(line) == 2:
		line = elbow(from, to)
	default:
		line = squared(line, from, to)
	}
	line = from.trim(slices.Compact(line))
	slices.Reverse(line)
	line = to.trim(line)
	slices.Reverse(line)
	return line
}

// elbow joins two ends with level and upright lines.
func elbow(from, to end) []point {
	a, b := from.centre(), to.centre()
	gapX := math.Abs(b.X-a.X) - (from.Width+to.Width)/2
	gapY := math.Abs(b.Y-a.Y) - (from.Height+to.Height)/2
	level := func(e end) bool { return e.pinned && e.sideways || !e.pinned && gapX > gapY }
	switch {
	case level(from) && level(to):
		x := a.X + math.Copysign(from.Width/2+gapX/2, b.X-a.X)
		return []point{a, {x, a.Y}, {x, b.Y}, b}
	case level(from):
		return []point{a, {b.X, a.Y}, b}
	case level(to):
		return []point{a, {a.X, b.Y}, b}
	}
	y := a.Y + math.Copysign(from.Height/2+gapY/2, b.Y-a.Y)
	return []point{a, {a.X, y}, {b.X, y}, b}
}

// squared adds a corner between each two points of line that are not in line.
func squared(line []point, from, to end) []point {
	out := []point{line[0]}
	level := from.sideways || !from.pinned && (line[1].X < from.X || line[1].X > from.X+from.Width)
	if line[1].Y >= from.Y && line[1].Y <= from.Y+from.Height && from.Height > 0 {
		level = false // the corner falls inside the shape, and the line leaves at the waypoint's height
	}
	for i, next := range line[1:] {
		last := out[len(out)-1]
		if i == len(line)-2 {
			level = to.pinned && !to.sideways || !to.pinned && last.Y >= to.Y && last.Y <= to.Y+to.Height ||
				!to.pinned && level && (last.X < to.X || last.X > to.X+to.Width)
		}
		corner := point{last.X, next.Y}
		if level {
			corner = point{next.X, last.Y}
		}
		out = append(out, corner, next)
	}
	return out
}

func (c *canvas) edge(s style, line []point) {
	if len(line) < 2 {
		return
	}
	for _, p := range line {
		c.cover(box{point: p})
	}
	c.printf("<polyline points=\"%s\" fill=\"none\" %s/>\n", pointList(line...), s.stroke())
	c.arrow(s, cmp.Or(s["startArrow"], "none"), s["startFill"], line[1], line[0])
	c.arrow(s, s["endArrow"], s["endFill"], line[len(line)-2], line[len(line)-1])
}

func (c *canvas) arrow(s style, kind, filled string, from, tip point) {
	step := tip.minus(from)
	if kind == "none" || step.length() == 0 {
		return
	}
	back := step.times(-(7 + s.number("strokeWidth", 1, 20)) / step.length())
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

// edgeLabel draws the text of an edge, or of a cell attached to one.
func (c *canvas) edgeLabel(owner *cell, line []point) {
	const widest = 200
	l := newLabel(owner, widest)
	if len(l.lines) == 0 {
		return
	}
	offset, _ := owner.Geometry.named("offset")
	centre := along(line, (min(max(owner.Geometry.X, -1), 1)+1)/2).plus(offset)
	at := box{centre.minus(point{l.width / 2, l.height / 2}), l.width, l.height}
	background := c.background(centre)
	c.printf("<rect %s fill=\"%s\"/>\n", at.attributes(), background)
	c.label(l, at, background)
}
