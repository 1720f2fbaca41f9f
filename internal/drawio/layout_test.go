package drawio

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// generated is a diagram such as a model writes, with its mistakes: boxes that are too small for their
// text or overlap, and edges that go back, both ways, twice or to their own box.
func generated(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	text := func() string {
		return pick("", "ok", "API", "Order service", "retries three times, then gives up", "注文の確認メールを顧客に送信する",
			"POST /v1/accounts/{id}/subscriptions", "one&#10;two&#10;three")
	}
	var cells strings.Builder
	vertex := func(id int, parent, style string, x, y, width, height int) {
		fmt.Fprintf(&cells, `<mxCell id="%d" parent="%s" vertex="1" value="%s" style="%s"><mxGeometry x="%d" y="%d" width="%d" height="%d"/></mxCell>`,
			id, parent, text(), style, x, y, width, height)
	}
	count, columns, jitter := 2+random.IntN(11), 1+random.IntN(5), 1+random.IntN(3)*random.IntN(60)
	width, height, gap, lanes := 80+random.IntN(100), 30+random.IntN(50), random.IntN(100), random.IntN(5)-2
	for lane := range lanes {
		vertex(count+lane, "", pick("swimlane", "dashed=1", "group"), lane*400, 0, 400, 300)
	}
	for i := range count {
		parent, style := "", pick("", "rounded=1", "ellipse", "rhombus", "shape=cylinder3", "fontSize=18;fontStyle=1", "align=left;verticalAlign=top")
		if lanes > 0 && random.IntN(3) > 0 {
			parent = fmt.Sprint(count + random.IntN(lanes))
		}
		if seed%10 == 9 && i < 5 {
			style = "shape=umlLifeline"
		}
		vertex(i, parent, style, i%columns*(width+gap)+random.IntN(jitter), i/columns*(height+gap)+random.IntN(jitter), width, height)
	}
	for range 1 + random.IntN(count+4) {
		from, to := random.IntN(count+max(lanes, 0)), random.IntN(count)
		for range 1 + random.IntN(4)/3 {
			fmt.Fprintf(&cells, `<mxCell edge="1" source="%d" target="%d" value="%s"/>`, from, to, text())
			from, to = to, from
		}
	}
	return "<mxGraphModel><root>" + cells.String() + "</root></mxGraphModel>"
}

func overlap(a, b box) bool { return a.gap(b).X < -0.01 && a.gap(b).Y < -0.01 }

// depth is below 1 for a point within the shape's outline, and 1 on it.
func depth(s *shape, p point) float64 {
	x, y := math.Abs(p.X-s.centre().X)/(s.Width/2), math.Abs(p.Y-s.centre().Y)/(s.Height/2)
	switch s.outline() {
	case "ellipse":
		return math.Hypot(x, y)
	case "rhombus":
		return x + y
	case "cylinder":
		if over := (math.Abs(p.Y-s.centre().Y) - s.Height/2 + lidHeight) / lidHeight; over > 0 {
			return math.Hypot(x, over)
		}
	}
	return max(x, y)
}

func faults(p *picture, isSequence bool) (found []string) {
	fault := func(is bool, format string, args ...any) {
		if is {
			found = append(found, fmt.Sprintf(format, args...))
		}
	}
	var labels []label
	for i, s := range p.shapes {
		for _, other := range p.shapes[:i] {
			fault(other.holds(s) != other.encloses(s.box) || !other.holds(s) && overlap(s.box, other.box), "boxes %v and %v overlap", s.box, other.box)
			fault(len(other.label.lines) > 0 && overlap(s.box, other.label.at), "a box covers %q", other.label.text)
		}
		if at := s.label.at; len(s.label.lines) > 0 {
			labels = append(labels, s.label)
			fault(max(depth(s, at.at(0, 0)), depth(s, at.at(1, 0)), depth(s, at.at(0, 1)), depth(s, at.at(1, 1))) > 1, "%q leaves its box", s.label.text)
		}
	}
	for _, l := range p.links {
		if len(l.label.lines) == 0 {
			continue
		}
		for _, s := range p.shapes {
			fault(overlap(s.box, l.label.at) && (!s.isContainer() || !s.encloses(l.label.at)), "%q is on a box", l.label.text)
		}
		for _, other := range labels {
			fault(overlap(other.at, l.label.at), "%q covers %q", l.label.text, other.text)
		}
		labels = append(labels, l.label)
	}
	drawnBy := map[[2]point]*link{}
	for _, l := range p.links {
		last, nearest := l.strokes[len(l.strokes)-1], math.Inf(1)
		fault(!isSequence && math.Abs(depth(l.from, l.strokes[0][0])-1)+math.Abs(depth(l.to, last[len(last)-1])-1) > 0.01, "%v misses its ends", l.strokes)
		for _, stroke := range l.strokes {
			for i, to := range stroke[1:] {
				line := box{point: stroke[i]}.union(box{point: to})
				fault(min(line.Width, line.Height) > 0.01, "%v is slanted", stroke)
				nearest = min(nearest, max(line.gap(l.label.at).X, line.gap(l.label.at).Y))
				for _, text := range labels {
					fault(overlap(line.grown(1), text.at), "%v runs through %q", stroke, text.text)
				}
				for step := 0.0; step <= line.Width+line.Height; step += pitch / 2 {
					at := line.plus(point{min(step, line.Width), min(step, line.Height)})
					for _, s := range p.shapes {
						fault(depth(s, at) < 0.99 && !s.holds(l.from) && !s.holds(l.to), "%v crosses the box %v", stroke, s.box)
					}
					stretch := [2]point{at, {min(line.Width, 1), min(line.Height, 1)}}
					fault(drawnBy[stretch] != nil && drawnBy[stretch] != l, "two edges share %v", at)
					drawnBy[stretch] = l
				}
			}
		}
		fault(len(l.label.lines) > 0 && nearest > pitch, "%q is far from its edge", l.label.text)
	}
	return found
}

func TestNoTextIsCoveredAndNoEdgeCrossesABox(t *testing.T) {
	checkout, err := os.ReadFile("testdata/checkout.drawio")
	if err != nil {
		t.Fatal(err)
	}
	sources := []string{string(checkout)}
	for seed := range uint64(300) {
		sources = append(sources, generated(seed))
	}
	for i, source := range sources {
		pages, err := read(source)
		if err != nil {
			t.Fatal(err)
		}
		p, err := layOut(pages[0], new(maxEffort))
		if err != nil {
			t.Errorf("diagram %d: %v", i, err)
			continue
		}
		isSequence := strings.Contains(source, "umlLifeline")
		if found := faults(p, isSequence); len(found) > 0 || !isSequence && len(p.links) != strings.Count(source, `edge="1"`) {
			t.Errorf("diagram %d has %d edges, and %q", i, len(p.links), found[:min(len(found), 3)])
		}
	}
}

func BenchmarkSVG(b *testing.B) {
	var seed uint64
	for b.Loop() {
		if _, err := SVG(generated(seed % 300)); err != nil {
			b.Fatal(err)
		}
		seed++
	}
}
