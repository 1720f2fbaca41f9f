package drawio

import (
	"cmp"
	"math"
	"slices"
)

// clearance is kept free around a label. At half the pitch, two labels that touched would share a node.
const clearance = pitch / 2

// route draws each link around the shapes, and then finds each label a free place along its link.
// A link without such a place is routed again, with room for its label. route reports whether all succeeded.
func (p *picture) route(effortLeft *int) bool {
	if len(p.links) == 0 {
		return true
	}
	g, ok := newGrid(p)
	if !ok || *effortLeft <= 0 {
		return false
	}
	states := len(g.marks) * 2 * headings
	s := &search{grid: g, effortLeft: effortLeft, costs: make([]int32, states), before: make([]state, states)}
	// Neighbours go first, so that the straight ways are theirs.
	links := slices.SortedStableFunc(slices.Values(p.links), func(a, b *link) int { return cmp.Compare(a.span(), b.span()) })
	paths := make([][]int, len(links))
	find := func(i int, withLabel bool) bool {
		paths[i] = s.path(links[i], p.shapes, withLabel)
		g.lay(paths[i], 0, len(paths[i]))
		return paths[i] != nil
	}
	for i := range links {
		if !find(i, false) {
			return false
		}
	}
	for i, l := range links {
		if g.placeLabel(l, paths[i]) {
			continue
		}
		g.lift(paths[i], 0, len(paths[i]))
		if !find(i, true) || !g.placeLabel(l, paths[i]) {
			return false
		}
	}
	return true
}

func (l *link) span() float64 {
	if l.from == l.to {
		return math.Inf(1)
	}
	return l.from.centre().minus(l.to.centre()).length()
}

// placeLabel gives a link its strokes and puts its label along them. It reports false if there is no room for the label.
func (g *grid) placeLabel(l *link, path []int) bool {
	last := len(path) - 1
	start, end := l.from.meet(g.point(path[0]), g.point(path[1])), l.to.meet(g.point(path[last]), g.point(path[last-1]))
	corners := func(from, to int) (points []point) {
		for i := from; i < to; i++ {
			if g.axes(path, i) == taken {
				points = append(points, g.point(path[i]))
			}
		}
		return points
	}
	l.strokes = [][]point{slices.Concat([]point{start}, corners(0, last), []point{end})}
	if len(l.label.lines) == 0 {
		return true
	}
	at, index, onLine := g.findLabelPlace(path, l.label.extent())
	if index == 0 {
		return false
	}
	l.label.at = at
	g.fill(at.grown(clearance), solid)
	if onLine {
		way := g.point(path[index+1]).minus(g.point(path[index])).times(1 / pitch)
		reach := way.times(at.grown(clearance/2).extent().along(way.Y == 0) / 2)
		l.strokes = [][]point{
			slices.Concat([]point{start}, corners(0, index), []point{at.centre().minus(reach)}),
			slices.Concat([]point{at.centre().plus(reach)}, corners(index, last), []point{end}),
		}
	}
	return true
}

// findLabelPlace prefers the middle of the path, and the line itself to its sides. The index is 0 if nothing is free.
func (g *grid) findLabelPlace(path []int, size point) (best box, index int, onLine bool) {
	const besideCost = 8
	bestCost := math.MaxInt
	for from := 2; from < len(path)-2; from++ {
		to := from
		for to < len(path)-2 && g.axes(path, to) != taken {
			to++
		}
		g.lift(path, from, to)
		for i := from; i < to; i++ {
			aside := point{X: size.X/2 + clearance + 1}
			if g.axes(path, i) == runsAcross {
				aside = point{Y: -size.Y/2 - clearance - 1}
			}
			for _, side := range []int{0, 1, -1} {
				at := around(g.point(path[i]).plus(aside.times(float64(side))), size)
				if cost := max(i-len(path)/2, len(path)/2-i) + side*side*besideCost; cost < bestCost && g.empty(at.grown(clearance)) {
					best, index, onLine, bestCost = at, i, side == 0, cost
				}
			}
		}
		g.lay(path, from, to)
		from = to
	}
	return best, index, onLine
}

// meet returns where a link touches the outline, given its last two nodes, of which the first is on the shape's box.
func (s *shape) meet(port, outside point) point {
	inwards := port.minus(outside).times(1 / pitch)
	horizontal := inwards.Y == 0
	depth := s.extent().along(horizontal) / 2
	offset := math.Abs(port.minus(s.centre()).along(!horizontal)) / (s.extent().along(!horizontal) / 2)
	switch curve := 1 - math.Sqrt(1-offset*offset); {
	case s.outline() == "rhombus":
		return port.plus(inwards.times(depth * offset))
	case s.outline() == "ellipse":
		return port.plus(inwards.times(depth * curve))
	case s.outline() == "cylinder" && !horizontal:
		return port.plus(inwards.times(lidHeight * curve))
	}
	return port
}
