package review

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// Earlier is a finding of an earlier review that was not fixed when this one began.
type Earlier struct {
	Placed
	ID        int64  `json:"id"`         // of its row; 0 if it is known only from its thread
	Handle    int64  `json:"handle"`     // the comment_id by which the agent refers to it
	CommentID int64  `json:"comment_id"` // 0 if it has no thread
	ThreadID  string `json:"thread_id"`
	URL       string `json:"url"`
	State     string `json:"state"`
	// Discussed says that somebody has spoken in its thread since the last review did.
	Discussed bool   `json:"discussed"`
	Reply     string `json:"reply"` // from this review
}

// Verdict is the agent's judgement of an earlier finding. Its tags are the schema that the agent answers in.
type Verdict struct {
	CommentID int64  `json:"comment_id"`
	Resolved  bool   `json:"resolved" jsonschema:"True if the code as it is shows that the problem is gone or never was one, or if a maintainer accepts it."`
	Reply     string `json:"reply" jsonschema:"One or two sentences: what settles it, or what is still wrong."`
}

// Reconcile returns the findings that are new, and the earlier ones as they stand
// after this review. One that is found again stays open, whatever its verdict says.
func Reconcile(found []Placed, earlier []Earlier, verdicts []Verdict) (fresh []Placed, after []Earlier) {
	after = slices.Clone(earlier)
	for _, verdict := range verdicts {
		at := slices.IndexFunc(after, func(e Earlier) bool { return e.Handle == verdict.CommentID && e.State == work.FindingOpen })
		if at < 0 {
			continue
		}
		after[at].Reply = strings.TrimSpace(verdict.Reply)
		if verdict.Resolved {
			after[at].State = work.FindingFixed
		}
	}
	repeats := pair(found, after)
	for i, finding := range found {
		at, repeated := repeats[i]
		if !repeated {
			fresh = append(fresh, finding)
			continue
		}
		old := &after[at]
		if old.State == work.FindingFixed {
			old.State, old.Reply = work.FindingOpen, ""
		}
		if finding.Severity.Compare(old.Severity) < 0 {
			old.Severity = finding.Severity
		}
	}
	return fresh, after
}

// pair says which earlier finding each found one repeats. An earlier finding takes
// only its best match, so that the same mistake in a second place is still reported.
func pair(found []Placed, earlier []Earlier) map[int]int {
	type match struct {
		found, earlier, distance int
		score                    float64
	}
	var matches []match
	for i, finding := range found {
		for j, old := range earlier {
			if score := likeness(finding, old); score > 0 {
				matches = append(matches, match{i, j, max(finding.Line-old.Line, old.Line-finding.Line), score})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.distance, b.distance))
	})
	pairs, taken := map[int]int{}, map[int]bool{}
	for _, m := range matches {
		if _, paired := pairs[m.found]; !paired && !taken[m.earlier] {
			pairs[m.found], taken[m.earlier] = m.earlier, true
		}
	}
	return pairs
}

// likeness is zero for different findings. Line numbers shift, so it compares the
// words. Fewer have to match where the code is the same.
func likeness(finding Placed, old Earlier) float64 {
	const alikeOnSameCode, alikeElsewhere = 0.45, 0.8
	overruled := old.State == work.FindingDismissed && finding.Severity.Compare(old.Severity) < 0
	if finding.Path != old.Path || overruled { // a person dismissed something milder
		return 0
	}
	shared := overlap(words(finding.Message), words(old.Message))
	switch sameCode := finding.Code == old.Code; {
	case sameCode && finding.Code != "" && shared >= alikeOnSameCode:
		return 1 + shared
	case shared >= alikeElsewhere && (sameCode || old.State != work.FindingFixed):
		return shared
	}
	return 0
}

var (
	lineReference = regexp.MustCompile(`\blines? \d+(\s*(-|–|to|and)\s*\d+)?|:\d+|\d+\s*行`)
	// Scripts without spaces are compared by their characters.
	word = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\pZ\pP\pS\pC]+`)
)

func words(message string) []string {
	all := word.FindAllString(lineReference.ReplaceAllString(strings.ToLower(work.Shorten(message, 2000)), " "), -1)
	slices.Sort(all)
	return slices.Compact(all)
}

// overlap is the share of all their words that two sorted sets have in common.
func overlap(a, b []string) float64 {
	common := 0
	for _, w := range a {
		if _, found := slices.BinarySearch(b, w); found {
			common++
		}
	}
	return float64(common) / float64(max(len(a)+len(b)-common, 1))
}
