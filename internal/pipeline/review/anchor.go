package review

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/work"
)

// Placed is a finding and its place in the diff.
type Placed struct {
	work.Finding
	// Anchored says that GitHub can show it beside its lines: they are all in one hunk.
	Anchored bool   `json:"anchored"`
	Code     string `json:"code"` // the text of its first line, if the diff shows that
}

// Place checks each finding against the diff, since one bad anchor makes GitHub
// refuse a whole review. It drops exact copies, and puts the gravest first.
func (c *Change) Place(findings []work.Finding) []Placed {
	var placed []Placed
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, func(a, b work.Finding) int { return a.Severity.Compare(b.Severity) })
	seen := map[work.Finding]bool{}
	for _, finding := range findings {
		finding = tidy(finding)
		key := work.Finding{Path: finding.Path, Line: finding.Line, Message: finding.Message}
		if !seen[key] {
			seen[key] = true
			placed = append(placed, anchor(c.file(finding.Path), finding))
		}
	}
	return placed
}

// tidy gives a finding a clean path, and a range that runs forwards from Line to EndLine.
func tidy(f work.Finding) work.Finding {
	f.Path = path.Clean(f.Path)
	if f.Path == "." {
		f.Path = ""
	}
	bounded := func(line int) int { return min(max(line, 0), math.MaxInt32) }
	first, last := bounded(f.Line), bounded(f.EndLine)
	first, last = cmp.Or(first, last), cmp.Or(last, first)
	f.Line, f.EndLine, f.Message = min(first, last), max(first, last), strings.TrimSpace(f.Message)
	return f
}

func anchor(file gitwt.FileDiff, finding work.Finding) Placed {
	placed := Placed{Finding: finding}
	for _, hunk := range file.Hunks {
		end := hunk.NewStart + hunk.NewLines
		if finding.Line < hunk.NewStart || finding.Line >= end {
			continue
		}
		for line := range hunk.Lines() {
			if line.New == finding.Line {
				placed.Code, placed.Anchored = work.Shorten(work.Line(line.Text), 200), finding.EndLine < end
				break
			}
		}
	}
	return placed
}
