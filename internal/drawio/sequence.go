package drawio

import (
	"cmp"
	"math"
	"slices"
)

func isLifeline(c *cell) bool { return c.Vertex == "1" && c.Style["shape"] == "umlLifeline" }

// sequence lays out a page with lifelines, on which only the orders count: of the
// lifelines from left to right, and of the messages from top to bottom.
func sequence(d *diagram) *picture {
	p := &picture{}
	lifelines := slices.DeleteFunc(slices.Clone(d.drawn), func(c *cell) bool { return !isLifeline(c) })
	slices.SortStableFunc(lifelines, func(a, b *cell) int { return cmp.Compare(d.bounds(a).X, d.bounds(b).X) })
	column, bottom := 0.0, 0.0
	for _, c := range lifelines {
		head := &shape{box: box{Width: c.Geometry.Width, Height: lane}, style: c.Style, label: newLabel(c.Value, c.Style)}
		head.fitLabel(0)
		p.shapes, column, bottom = append(p.shapes, head), max(column, head.Width+2*pitch), max(bottom, head.Height)
	}
	for _, c := range d.messages() {
		from, to := d.nearest(lifelines, c, c.Source, "sourcePoint"), d.nearest(lifelines, c, c.Target, "targetPoint")
		if from >= 0 && to >= 0 {
			l := &link{from: p.shapes[from], to: p.shapes[to], style: c.Style, label: d.edgeLabel(c)}
			p.links, column = append(p.links, l), max(column, l.label.at.Width+lane)
		}
	}
	for i, head := range p.shapes {
		head.move(point{float64(i) * column, bottom}.minus(head.at(0.5, 1)))
	}
	for _, l := range p.links {
		bottom = l.placeBelow(bottom)
	}
	bottom += 2 * pitch
	for _, head := range p.shapes {
		tail := []point{head.at(0.5, 1), {head.centre().X, bottom}}
		p.links = append(p.links, &link{from: head, to: head, style: style{"dashed": "1", "endArrow": "none"}, strokes: [][]point{tail}})
	}
	for _, c := range d.drawn {
		if note := (&shape{box: d.bounds(c), style: c.Style, label: newLabel(c.Value, c.Style)}); d.isShape(c) && !isLifeline(c) && note.label.text != "" {
			note.Height = 0
			note.fitLabel(0)
			note.move(point{p.shapes[0].X, bottom + pitch}.minus(note.point))
			p.shapes, bottom = append(p.shapes, note), note.Y+note.Height
		}
	}
	return p
}

// placeBelow puts a message under a height, with its text beside the lifeline that sends it. It returns the height that it reaches.
func (l *link) placeBelow(top float64) float64 {
	from, to := l.from.centre().X, l.to.centre().X
	l.label.at.point = point{from + pitch, top + 2*pitch}
	l.label.align = "left"
	if to < from {
		l.label.at.X, l.label.align = from-pitch-l.label.at.Width, "right"
	}
	y := l.label.at.at(0, 1).Y + clearance
	if from == to {
		l.strokes = [][]point{{{from, y}, {from + 3*pitch, y}, {from + 3*pitch, y + 2*pitch}, {from, y + 2*pitch}}}
		return y + 2*pitch
	}
	l.strokes = [][]point{{{from, y}, {to, y}}}
	return y
}

func (d *diagram) messages() []*cell {
	height := func(c *cell) float64 {
		if len(c.Geometry.Waypoints) > 0 {
			return c.Geometry.Waypoints[0].Y + d.origin(c).Y
		}
		if at, ok := c.Geometry.named("sourcePoint"); ok {
			return at.Y + d.origin(c).Y
		}
		if source := d.cells[c.Source]; source != nil {
			return d.bounds(source).at(0, c.Style.number("exitY", 0.5, 1)).Y
		}
		return 0
	}
	edges := slices.DeleteFunc(slices.Clone(d.drawn), func(c *cell) bool { return c.Edge != "1" })
	slices.SortStableFunc(edges, func(a, b *cell) int { return cmp.Compare(height(a), height(b)) })
	return edges
}

// nearest returns the index of the lifeline at which a message ends, or -1.
func (d *diagram) nearest(lifelines []*cell, edge *cell, id, name string) int {
	at, known := edge.Geometry.named(name)
	at = at.plus(d.origin(edge))
	if end := d.cells[id]; end != nil {
		at, known = d.bounds(end).centre(), true
	}
	if !known {
		return -1
	}
	distance := func(c *cell) float64 { return math.Abs(d.bounds(c).centre().X - at.X) }
	return slices.Index(lifelines, slices.MinFunc(lifelines, func(a, b *cell) int { return cmp.Compare(distance(a), distance(b)) }))
}
