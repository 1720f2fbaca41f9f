package drawio

import "math"

// mark says what is at a node of the grid.
type mark uint8

const (
	solid      mark = 1 << iota // a shape with the ring around it, or a label
	border                      // of a container
	runsAcross                  // a link runs through from side to side
	runsDown                    // a link runs through from top to bottom; a corner has both marks
	taken      = runsAcross | runsDown
)

// The four headings are east, south, west and north.
const headings = 4

func opposite(heading int) int { return (heading + 2) % headings }

func axisOf(heading int) mark {
	if heading%2 == 0 {
		return runsAcross
	}
	return runsDown
}

// grid holds the nodes that links run along, row by row.
type grid struct {
	origin  point
	columns int
	marks   []mark
	steps   [headings]int
}

// newGrid reports false if the picture needs too many nodes.
func newGrid(p *picture) (*grid, bool) {
	const maxNodes = 150_000
	area, margin := p.shapes[0].box, lane+2*pitch*float64(min(len(p.links), 10))
	for _, s := range p.shapes {
		area = area.union(s.box)
	}
	widest := 0.0
	for _, l := range p.links {
		widest = max(widest, l.label.at.Width, l.label.at.Height)
	}
	area = area.grown(roundUp(margin+widest, pitch))
	columns, rows := int(area.Width/pitch)+1, int(area.Height/pitch)+1
	if columns*rows > maxNodes {
		return nil, false
	}
	g := &grid{origin: area.point, columns: columns, marks: make([]mark, columns*rows), steps: [headings]int{1, columns, -1, -columns}}
	g.frame(area, solid) // so that no step leaves the grid
	for _, s := range p.shapes {
		if !s.isContainer() {
			g.fill(s.grown(pitch), solid)
			continue
		}
		g.frame(s.box, border)
		if len(s.label.lines) > 0 {
			g.fill(s.label.at.grown(clearance), solid)
		}
	}
	return g, true
}

func (g *grid) node(at point) int {
	at = at.minus(g.origin)
	return int(math.Round(at.Y/pitch))*g.columns + int(math.Round(at.X/pitch))
}

func (g *grid) point(node int) point {
	return g.origin.plus(point{float64(node % g.columns), float64(node / g.columns)}.times(pitch))
}

// each visits the nodes within a box while visit returns true. It is false if the box leaves the grid.
func (g *grid) each(b box, visit func(node int) bool) bool {
	from, to := b.minus(g.origin), b.at(1, 1).minus(g.origin)
	left, right := int(math.Ceil(from.X/pitch)), int(math.Floor(to.X/pitch))
	top, bottom := int(math.Ceil(from.Y/pitch)), int(math.Floor(to.Y/pitch))
	if left < 0 || top < 0 || right >= g.columns || bottom >= len(g.marks)/g.columns {
		return false
	}
	for row := top; row <= bottom; row++ {
		for column := left; column <= right; column++ {
			if !visit(row*g.columns + column) {
				return false
			}
		}
	}
	return true
}

func (g *grid) fill(b box, m mark) {
	g.each(b, func(node int) bool {
		g.marks[node] |= m
		return true
	})
}

func (g *grid) frame(b box, m mark) {
	for _, side := range []box{{b.point, b.Width, 0}, {b.at(0, 1), b.Width, 0}, {b.point, 0, b.Height}, {b.at(1, 0), 0, b.Height}} {
		g.fill(side, m)
	}
}

func (g *grid) empty(b box) bool { return g.each(b, func(node int) bool { return g.marks[node] == 0 }) }

// axes returns how a path runs through the node at an index.
func (g *grid) axes(path []int, i int) (m mark) {
	for _, beside := range []int{i - 1, i + 1} {
		switch {
		case beside < 0 || beside == len(path):
		case path[beside]/g.columns == path[i]/g.columns:
			m |= runsAcross
		default:
			m |= runsDown
		}
	}
	return m
}

// lay marks the nodes of a path from one index up to another.
func (g *grid) lay(path []int, from, to int) {
	for i := from; i < to; i++ {
		g.marks[path[i]] |= g.axes(path, i)
	}
}

// lift clears the marks that lay made.
func (g *grid) lift(path []int, from, to int) {
	for i := from; i < to; i++ {
		g.marks[path[i]] &^= g.axes(path, i)
	}
}
