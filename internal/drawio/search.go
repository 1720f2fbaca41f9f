package drawio

import (
	"math"
	"slices"
)

// The costs of a route. A link takes the cheapest route that shares no stretch with another link.
const (
	stepCost     = 4
	bendCost     = 28
	crossingCost = 32
	huggingCost  = 3 // for each step beside another link
	borderCost   = 12
	offsetCost   = 5 // for each node between a port and the middle of its side
)

// maxEffort bounds the states that are looked at for one diagram, and so the time that it takes.
const maxEffort = 4_000_000

// port is a place where a link may meet a shape.
type port struct {
	node, heading int // on the shape's box, and away from it
	cost          int
}

// state is a node, the heading with which it was reached, and whether the label has had its room.
type state int32

func stateOf(node, heading int, labelled bool) state {
	s := state(node*2*headings + heading*2)
	if labelled {
		s++
	}
	return s
}

func (s state) node() int      { return int(s) / (2 * headings) }
func (s state) heading() int   { return int(s) / 2 % headings }
func (s state) labelled() bool { return s%2 == 1 }

// search finds routes by A*.
type search struct {
	*grid
	effortLeft *int
	costs      []int32 // by state; 0 is not reached
	before     []state // 0 at a start, since the first node is in the frame
	open       [][]state
	lowest     int // no bucket of open below it holds a state

	target box
	barred []box // containers that hold neither end of the link
}

// path returns the nodes of a link from outline to outline, or nil. With withLabel set, it has a straight stretch that holds the label.
func (s *search) path(l *link, shapes []*shape, withLabel bool) []int {
	clear(s.costs)
	*s.effortLeft -= len(s.marks) / 16
	s.open, s.lowest, s.target, s.barred = nil, 0, l.to.grown(2*pitch), nil
	for _, container := range shapes {
		if container.isContainer() && !container.holds(l.from) && !container.holds(l.to) {
			s.barred = append(s.barred, container.grown(pitch))
		}
	}
	goals := map[int]port{}
	for _, p := range s.ports(l.to, l.from) {
		if l.from != l.to || p.heading >= 2 { // a loop has to go round a corner
			goals[p.node+2*s.steps[p.heading]] = p
		}
	}
	for _, p := range s.ports(l.from, l.to) {
		if l.from != l.to || p.heading < 2 {
			s.advance(0, p.node+s.steps[p.heading], p.heading, 1, 1+p.cost, !withLabel)
		}
	}
	best, bestCost := state(0), math.MaxInt
	for at := s.next(); at != 0 && s.lowest < bestCost; at = s.next() {
		for heading := range headings {
			cost := int(s.costs[at])
			if heading != at.heading() {
				cost += bendCost
				if heading == opposite(at.heading()) || s.marks[at.node()]&taken != 0 {
					continue
				}
			}
			if goal, ok := goals[at.node()]; ok && at.labelled() && heading == opposite(goal.heading) && cost+goal.cost < bestCost {
				best, bestCost = at, cost+goal.cost
			}
			s.advance(at, at.node(), heading, 1, cost, at.labelled())
			if !at.labelled() {
				s.advancePastLabel(at, heading, cost, l.label)
			}
		}
	}
	if best == 0 {
		return nil
	}
	return s.retrace(best, goals[best.node()])
}

// ports lists those that are free. They face inwards if the link's other end is within the shape.
func (s *search) ports(of, other *shape) (ports []port) {
	perNode := offsetCost
	if of.outline() == "ellipse" || of.outline() == "rhombus" {
		perNode *= 2
	}
	for side, middle := range []point{of.at(1, 0.5), of.at(0.5, 1), of.at(0, 0.5), of.at(0.5, 0)} {
		heading, nodes := side, int(point{of.Height, of.Width}.along(side%2 == 0)/pitch)
		if of.holds(other) {
			heading = opposite(side)
		}
		for offset := -(nodes - 2) / 2; offset <= (nodes-2)/2; offset++ {
			node := s.node(middle) + offset*s.steps[(side+1)%headings]
			stub := s.marks[node] | s.marks[node+s.steps[heading]]
			if stub&taken == 0 && (stub&solid == 0 || !of.isContainer()) {
				ports = append(ports, port{node, heading, max(offset, -offset) * perNode})
			}
		}
	}
	return ports
}

// advance goes some steps straight on, if nothing is in the way.
func (s *search) advance(from state, node, heading, steps, cost int, labelled bool) {
	axis, aside := axisOf(heading), s.steps[(heading+1)%headings]
	for range steps {
		node += s.steps[heading]
		here, at := s.marks[node], s.point(node)
		if here&(solid|axis) != 0 || slices.ContainsFunc(s.barred, func(b box) bool { return b.contains(at) }) {
			return
		}
		cost += stepCost
		if here&taken != 0 {
			cost += crossingCost
		}
		if here&border != 0 {
			cost += borderCost
		}
		if (s.marks[node+aside]|s.marks[node-aside])&axis != 0 {
			cost += huggingCost
		}
	}
	to := stateOf(node, heading, labelled)
	if s.costs[to] != 0 && int(s.costs[to]) <= cost {
		return
	}
	s.costs[to], s.before[to] = int32(cost), from
	left := s.target.gap(box{point: s.point(node)})
	estimate := max(s.lowest, cost+int((max(left.X, 0)+max(left.Y, 0))/pitch)*stepCost)
	for estimate >= len(s.open) {
		s.open = append(s.open, nil)
	}
	s.open[estimate] = append(s.open[estimate], to)
}

func (s *search) advancePastLabel(from state, heading, cost int, l label) {
	half := int(roundUp(l.extent().along(axisOf(heading) == runsAcross)/2+clearance, pitch)/pitch) + 1
	way := s.point(from.node() + s.steps[heading]).minus(s.point(from.node()))
	*s.effortLeft -= half
	if s.empty(around(s.point(from.node()).plus(way.times(float64(half))), l.extent()).grown(clearance)) {
		s.advance(from, from.node(), heading, 2*half, cost, true)
	}
}

// next returns the most promising state, or 0.
func (s *search) next() state {
	for ; s.lowest < len(s.open) && *s.effortLeft > 0; s.lowest++ {
		if bucket := s.open[s.lowest]; len(bucket) > 0 {
			s.open[s.lowest], *s.effortLeft = bucket[:len(bucket)-1], *s.effortLeft-1
			return bucket[len(bucket)-1]
		}
	}
	return 0
}

func (s *search) retrace(last state, goal port) []int {
	path := []int{goal.node, goal.node + s.steps[goal.heading]}
	for at := last; at != 0; at = s.before[at] {
		back := -s.steps[at.heading()]
		until := s.before[at].node()
		if s.before[at] == 0 {
			until = at.node() + 3*back // through the ring, to the shape
		}
		for node := at.node(); node != until; node += back {
			path = append(path, node)
		}
	}
	slices.Reverse(path)
	return path
}
