package drawio

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

type model struct {
	Root struct {
		Cells []*cell `xml:",any"`
	} `xml:"root"`
}

// cell is an mxCell, or an object that wraps one and holds its id and label.
type cell struct {
	ID       string   `xml:"id,attr"`
	Parent   string   `xml:"parent,attr"`
	Value    string   `xml:"value,attr"`
	Style    style    `xml:"style,attr"`
	Vertex   string   `xml:"vertex,attr"`
	Edge     string   `xml:"edge,attr"`
	Visible  string   `xml:"visible,attr"`
	Source   string   `xml:"source,attr"`
	Target   string   `xml:"target,attr"`
	Geometry geometry `xml:"mxGeometry"`

	Label   string `xml:"label,attr"`
	Wrapped *cell  `xml:"mxCell"`
}

type geometry struct {
	box
	Relative  string       `xml:"relative,attr"`
	Waypoints []point      `xml:"Array>mxPoint"`
	Points    []namedPoint `xml:"mxPoint"`
}

type namedPoint struct {
	point
	As string `xml:"as,attr"`
}

// named returns the sourcePoint, the targetPoint or the offset.
func (g geometry) named(name string) (point, bool) {
	if at := slices.IndexFunc(g.Points, func(p namedPoint) bool { return p.As == name }); at >= 0 {
		return g.Points[at].point, true
	}
	return point{}, false
}

func (g geometry) inRange() bool {
	numbers := []float64{g.X, g.Y, g.Width, g.Height}
	for _, p := range g.Waypoints {
		numbers = append(numbers, p.X, p.Y)
	}
	for _, p := range g.Points {
		numbers = append(numbers, p.X, p.Y)
	}
	outside := func(n float64) bool { return math.IsNaN(n) || math.Abs(n) > 1e5 }
	return g.Width >= 0 && g.Height >= 0 && !slices.ContainsFunc(numbers, outside)
}

// diagram is one page whose cells refer to each other soundly.
type diagram struct {
	cells map[string]*cell
	drawn []*cell // visible vertices and edges, containers first
}

func newDiagram(m *model) (*diagram, error) {
	d := &diagram{cells: map[string]*cell{}}
	var all []*cell
	for _, c := range m.Root.Cells {
		if inner := c.Wrapped; inner != nil {
			inner.ID, inner.Value = cmp.Or(c.ID, inner.ID), cmp.Or(c.Label, inner.Value)
			c = inner
		}
		if d.cells[c.ID] != nil {
			return nil, fmt.Errorf("two cells have the id %.40q: give each its own", c.ID)
		}
		if !c.Geometry.inRange() {
			return nil, fmt.Errorf("cell %.40q is out of range: keep sizes positive and positions within 100000", c.ID)
		}
		if c.ID != "" {
			d.cells[c.ID] = c
		}
		all = append(all, c)
	}
	depths := map[*cell]int{}
	for _, c := range all {
		const deepest = 32
		visible := true
		for above := c; above != nil; above = d.cells[above.Parent] {
			depths[c]++
			if depths[c] > deepest {
				return nil, fmt.Errorf("cell %.40q is inside itself or nested too deeply: correct its parent", c.ID)
			}
			visible = visible && above.Visible != "0"
		}
		for _, end := range []string{c.Source, c.Target} {
			if end != "" && d.cells[end] == nil {
				return nil, fmt.Errorf("edge %.40q ends at %.40q, which is no cell: correct its source and target", c.ID, end)
			}
		}
		if visible && (c.Vertex == "1" || c.Edge == "1") {
			d.drawn = append(d.drawn, c)
		}
	}
	slices.SortStableFunc(d.drawn, func(a, b *cell) int { return depths[a] - depths[b] })
	return d, nil
}

// origin returns the point that c's geometry is measured from.
func (d *diagram) origin(c *cell) point {
	if parent := d.cells[c.Parent]; parent != nil && parent.Vertex == "1" {
		return d.bounds(parent).point
	}
	return point{}
}

// bounds returns where a vertex is on the page.
func (d *diagram) bounds(c *cell) box {
	b := c.Geometry.box
	if parent := d.cells[c.Parent]; parent != nil && c.Geometry.Relative == "1" {
		offset, _ := c.Geometry.named("offset")
		b.point = point{b.X * parent.Geometry.Width, b.Y * parent.Geometry.Height}.plus(offset)
	}
	b.point = b.plus(d.origin(c))
	return b
}
