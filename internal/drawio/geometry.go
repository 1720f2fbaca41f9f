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

type box struct {
	point
	Width  float64 `xml:"width,attr"`
	Height float64 `xml:"height,attr"`
}

// at returns the point at fractions of the box's width and height.
func (b box) at(x, y float64) point { return b.plus(point{b.Width * x, b.Height * y}) }

func (b box) centre() point { return b.at(0.5, 0.5) }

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

// along returns the point at a fraction of a line's length.
func along(line []point, fraction float64) point {
	rest := 0.0
	for i := range line[1:] {
		rest += line[i+1].minus(line[i]).length() * fraction
	}
	for i := range line[1:] {
		step := line[i+1].minus(line[i])
		if rest < step.length() {
			return line[i].plus(step.times(rest / step.length()))
		}
		rest -= step.length()
	}
	return line[len(line)-1]
}
