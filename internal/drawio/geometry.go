package drawio

import (
	"fmt"
	"math"
	"strings"
)

type point struct {
	X float64 `xml:"x,attr"`
	Y float64 `xml:"y,attr"`
}

func (p point) plus(q point) point    { return point{p.X + q.X, p.Y + q.Y} }
func (p point) minus(q point) point   { return point{p.X - q.X, p.Y - q.Y} }
func (p point) times(n float64) point { return point{p.X * n, p.Y * n} }
func (p point) length() float64       { return math.Hypot(p.X, p.Y) }

// along is X if horizontal, and else Y.
func (p point) along(horizontal bool) float64 {
	if horizontal {
		return p.X
	}
	return p.Y
}

func (p point) snapped() point {
	return point{math.Round(p.X / pitch), math.Round(p.Y / pitch)}.times(pitch)
}

func roundUp(n, step float64) float64 { return math.Ceil(n/step) * step }

type box struct {
	point
	Width  float64 `xml:"width,attr"`
	Height float64 `xml:"height,attr"`
}

// at returns the point at fractions of the box's width and height.
func (b box) at(x, y float64) point { return b.plus(point{b.Width * x, b.Height * y}) }

func (b box) centre() point { return b.at(0.5, 0.5) }

func (b box) extent() point { return point{b.Width, b.Height} }

func (b box) area() float64 { return b.Width * b.Height }

func around(centre, size point) box { return box{centre.minus(size.times(0.5)), size.X, size.Y} }

func (b box) grown(by float64) box {
	return box{b.minus(point{by, by}), b.Width + 2*by, b.Height + 2*by}
}

// gap is the distance to another box on each axis, which is negative where they overlap on it.
func (b box) gap(other box) point {
	return point{max(b.X-other.X-other.Width, other.X-b.X-b.Width), max(b.Y-other.Y-other.Height, other.Y-b.Y-b.Height)}
}

func (b box) encloses(other box) bool { return b.contains(other.point) && b.contains(other.at(1, 1)) }

func (b box) contains(p point) bool {
	return b.X <= p.X && p.X <= b.X+b.Width && b.Y <= p.Y && p.Y <= b.Y+b.Height
}

func (b box) union(other box) box {
	from := point{min(b.X, other.X), min(b.Y, other.Y)}
	to := point{max(b.X+b.Width, other.X+other.Width), max(b.Y+b.Height, other.Y+other.Height)}
	return box{from, to.X - from.X, to.Y - from.Y}
}

func (b box) attributes() string {
	return fmt.Sprintf(`x="%.1f" y="%.1f" width="%.1f" height="%.1f"`, b.X, b.Y, b.Width, b.Height)
}

func pointList(points ...point) string {
	pairs := make([]string, len(points))
	for i, p := range points {
		pairs[i] = fmt.Sprintf("%.1f,%.1f", p.X, p.Y)
	}
	return strings.Join(pairs, " ")
}
