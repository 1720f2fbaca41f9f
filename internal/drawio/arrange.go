package drawio

import (
	"math"
	"slices"
)

const (
	// pitch is the distance between the lines of the grid, on which shapes end and links run.
	pitch = 10.0
	// lane is the gap that lets a link leave a shape and turn.
	lane      = 4 * pitch
	padding   = 8.0
	lidHeight = 10.0 // half the height of a cylinder's top
)

// arrange sizes siblings and moves them apart. slack is extra room, for a picture whose links found no route.
func (p *picture) arrange(siblings []*shape, slack float64) {
	for _, s := range siblings {
		if s.isContainer() {
			p.arrange(s.children, slack)
			s.wrapChildren(slack)
		} else {
			s.fitLabel(slack)
		}
	}
	for i, a := range siblings {
		for _, b := range siblings[:i] {
			gap := 0.0
			if a.links+b.links > 0 {
				gap = lane + slack
			}
			if apart := a.gap(b.box); apart.X < gap && apart.Y < gap {
				between := a.centre().minus(b.centre())
				horizontal := math.Abs(between.X)*(a.Height+b.Height) > math.Abs(between.Y)*(a.Width+b.Width)
				separate(siblings, b, a, horizontal, gap-apart.along(horizontal))
			}
		}
	}
	for _, l := range p.links {
		a, b := siblingHolding(siblings, l.from), siblingHolding(siblings, l.to)
		if a == nil || b == nil || a == b || len(l.label.lines) == 0 {
			continue
		}
		if apart := a.gap(b.box); apart.X < 0 || apart.Y < 0 {
			horizontal := apart.Y < 0
			separate(siblings, a, b, horizontal, l.label.extent().along(horizontal)+lane+pitch-l.from.gap(l.to.box).along(horizontal))
		}
	}
}

// siblingHolding returns the sibling that is s or holds it.
func siblingHolding(siblings []*shape, s *shape) *shape {
	for s != nil && !slices.Contains(siblings, s) {
		s = s.parent
	}
	return s
}

// separate inserts space between two siblings. All that lies beyond moves too, which
// keeps rows and columns in line and brings no two shapes closer.
func separate(siblings []*shape, a, b *shape, horizontal bool, space float64) {
	if space <= 0 {
		return
	}
	near, far := a.centre().along(horizontal), b.centre().along(horizontal)
	if near > far {
		b, near, far = a, far, near
	}
	step := point{Y: roundUp(space, pitch)}
	if horizontal {
		step = point{X: step.Y}
	}
	for _, s := range siblings {
		if at := s.centre().along(horizontal); s == b || at >= far && at > near {
			s.move(step)
		}
	}
}

func (s *shape) move(step point) {
	s.point = s.plus(step)
	s.label.at.point = s.label.at.plus(step)
	for _, child := range s.children {
		child.move(step)
	}
}

// fitLabel grows a shape about its centre until its text is within the outline, and its links have room to meet it.
func (s *shape) fitLabel(slack float64) {
	const narrowest = 80
	share, above := 1.0, 0.0 // the part of the width and height that text can use, and the room lost at the top
	switch s.outline() {
	case "ellipse":
		share = math.Sqrt2 / 2
	case "rhombus":
		share = 0.5
	case "cylinder":
		above = 2 * lidHeight
	}
	s.label = s.label.wrapped(max(s.Width*share-2*padding, narrowest))
	size := point{s.Width, s.Height}
	if len(s.label.lines) > 0 {
		size = point{max(size.X, (s.label.at.Width+2*padding)/share), max(size.Y, (s.label.at.Height+padding)/share+above)}
	}
	if lack := float64(s.links)*(2*pitch+slack/4) - size.X - size.Y; lack > 0 {
		size = size.plus(point{lack / 2, lack / 2})
	}
	size = point{roundUp(max(size.X, 1), 2*pitch), roundUp(max(size.Y, 1), 2*pitch)}
	s.box = around(s.centre().snapped(), size)
	room := around(s.centre().plus(point{Y: above / 2}), size.times(share).minus(point{2 * padding, padding + above}))
	s.label.at = s.label.aligned(room)
}

// wrapChildren grows a container around what it holds, and puts its text above that.
func (s *shape) wrapChildren(slack float64) {
	inner := s.children[0].box
	for _, child := range s.children {
		inner = inner.union(child.box)
	}
	margin := pitch
	if s.links > 0 {
		margin = lane + slack
	}
	inner = inner.grown(margin)
	s.label = s.label.wrapped(max(s.Width, inner.Width) - 2*padding)
	title := s.titleHeight()
	inner.Y, inner.Height = inner.Y-title, inner.Height+title
	inner.Width = max(inner.Width, roundUp(s.label.at.Width+2*padding, pitch))
	s.box = inner.union(box{s.snapped(), roundUp(s.Width, pitch), roundUp(s.Height, pitch)})
	s.label.align = "left"
	s.label.at.point = s.plus(point{padding, (title - s.label.at.Height) / 2})
}

func (s *shape) titleHeight() float64 {
	if len(s.label.lines) == 0 {
		return 0
	}
	return roundUp(s.label.at.Height+padding, pitch)
}
