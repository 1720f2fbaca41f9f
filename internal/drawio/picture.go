package drawio

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// maxDrawn is the most cells on one page. It is lower than maxCells, since routing takes longer than reading.
const maxDrawn = 200

var errCrowded = fmt.Errorf("the diagram is too large or too tangled to lay out: keep it compact, with at most %d boxes and edges", maxDrawn)

// picture is a page as it is drawn. The author says what is where, roughly, and
// what is joined; the sizes, the gaps, the routes and the labels' places are worked out.
type picture struct {
	shapes []*shape // containers before what they hold
	links  []*link
}

type shape struct {
	box
	style    style
	label    label
	parent   *shape
	children []*shape
	links    int // that end at it, or within it
}

type link struct {
	from, to *shape
	style    style
	label    label
	// strokes are the route, which a label on the line parts in two.
	strokes [][]point
}

// layOut gives every shape more room until all links have a route and a place for their label.
func layOut(d *diagram, effortLeft *int) (*picture, error) {
	const tries = 5
	if len(d.drawn) > maxDrawn {
		return nil, errCrowded
	}
	if slices.ContainsFunc(d.drawn, isLifeline) {
		return sequence(d), nil
	}
	for try := range tries {
		p, top := collect(d)
		p.arrange(top, float64(try)*2*pitch)
		if p.route(effortLeft) {
			return p, nil
		}
	}
	return nil, errCrowded
}

// collect returns the picture as its author placed it, and the shapes that are in no other.
func collect(d *diagram) (p *picture, top []*shape) {
	p = &picture{}
	shapes := map[string]*shape{}
	for _, c := range d.drawn {
		if d.isShape(c) {
			s := &shape{box: d.bounds(c), style: c.Style, label: newLabel(c.Value, c.Style), parent: shapes[c.Parent]}
			p.shapes = append(p.shapes, s)
			if c.ID != "" {
				shapes[c.ID] = s
			}
		}
	}
	end := func(edge *cell, id, name string) *shape {
		if at, loose := edge.Geometry.named(name); loose && shapes[id] == nil {
			return p.shapeAt(at.plus(d.origin(edge)))
		}
		return shapes[id]
	}
	for _, c := range d.drawn {
		if c.Edge != "1" {
			continue
		}
		if from, to := end(c, c.Source, "sourcePoint"), end(c, c.Target, "targetPoint"); from != nil && to != nil {
			p.links = append(p.links, &link{from: from, to: to, style: c.Style, label: d.edgeLabel(c)})
		}
	}
	top = p.nest()
	for _, l := range p.links {
		for _, end := range []*shape{l.from, l.to} {
			for s := end; s != nil; s = s.parent {
				s.links++
			}
		}
	}
	return p, top
}

// isShape is false for a vertex that only carries an edge's text.
func (d *diagram) isShape(c *cell) bool {
	parent := d.cells[c.Parent]
	return c.Vertex == "1" && (parent == nil || parent.Edge != "1")
}

// edgeLabel joins an edge's own text and that of the cells attached to it.
func (d *diagram) edgeLabel(edge *cell) label {
	const widest = 130
	texts := []string{plainText(edge.Value, edge.Style)}
	for _, c := range d.drawn {
		if c.Parent == edge.ID && edge.ID != "" {
			texts = append(texts, plainText(c.Value, c.Style))
		}
	}
	return textLabel(strings.Join(texts, "\n"), edge.Style).wrapped(widest)
}

// shapeAt returns the shape whose outline a loose end touches, or else a new one that does not show.
func (p *picture) shapeAt(at point) *shape {
	for _, s := range slices.Backward(p.shapes) {
		if s.grown(pitch).contains(at) && !s.grown(-pitch).contains(at) {
			return s
		}
	}
	s := &shape{box: box{point: at}, style: style{"shape": "text"}, label: textLabel("", nil)}
	p.shapes = append(p.shapes, s)
	return s
}

// nest gives each shape its parent and children, and returns those without a parent.
// A shape that was merely drawn around another becomes its parent too.
func (p *picture) nest() (top []*shape) {
	parents := make([]*shape, len(p.shapes))
	for i, s := range p.shapes {
		var around *shape
		for _, other := range p.shapes {
			if other.parent == s.parent && other.area() > s.area() && other.encloses(s.box) && (around == nil || other.area() < around.area()) {
				around = other
			}
		}
		parents[i] = cmp.Or(around, s.parent)
	}
	for i, s := range p.shapes {
		s.parent = parents[i]
		if s.parent == nil {
			top = append(top, s)
		} else {
			s.parent.children = append(s.parent.children, s)
		}
	}
	p.shapes = slices.Clone(top)
	for i := 0; i < len(p.shapes); i++ {
		p.shapes = append(p.shapes, p.shapes[i].children...)
	}
	return top
}

// holds reports whether other is somewhere within s.
func (s *shape) holds(other *shape) bool {
	return other.parent != nil && (other.parent == s || s.holds(other.parent))
}

func (s *shape) isContainer() bool { return len(s.children) > 0 }

// outline is the kind of shape that is drawn. Whatever holds others is a rectangle.
func (s *shape) outline() string {
	switch name := s.style["shape"]; {
	case name == "group", name == "text", name == "edgeLabel":
		return "none"
	case s.isContainer():
	case strings.Contains(name, "llipse"):
		return "ellipse"
	case name == "rhombus":
		return name
	case strings.HasPrefix(name, "cylinder"), name == "datastore":
		return "cylinder"
	}
	return "rectangle"
}
