// Package testrun turns what a command printed into values, and compares two runs.
//
// One rule overrides the others: a change that breaks something never compares
// as having only the old failures. Where a report leaves doubt, it is not believed.
package testrun

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

const (
	maxTests      = 100_000
	maxNamesBytes = 6 << 20
	maxNameLength = 300

	buildFailed = "build failed"
)

// Tests are the tests that ran, which a skipped one did not. The zero value names none.
type Tests struct {
	Results  map[string]Result `json:"results,omitempty"`
	Messages Messages          `json:"messages,omitempty"`
	// Incomplete means that tests ran which Results lacks.
	Incomplete bool `json:"incomplete,omitempty"`
	// Stopped means that tests may not have had their turn, as after a panic.
	Stopped bool `json:"stopped,omitempty"`
}

// Result counts outcomes, so that one failure cannot hide another when reports are merged.
type Result struct {
	Passes   int `json:"passes,omitempty"`
	Failures int `json:"failures,omitempty"`
	// Package is the name of the result for the Go package that a failure is in.
	Package string `json:"package,omitempty"`
	// Whole marks the result for a Go package itself.
	Whole bool `json:"whole,omitempty"`
	// Quiet marks a Go package that ran to its end and listed only its failures.
	Quiet bool `json:"quiet,omitempty"`
	// Abort marks a failure that is no test, such as a package that does not build.
	Abort bool `json:"abort,omitempty"`
	// Unbuilt marks an abort of code that could not be compiled or loaded.
	Unbuilt bool `json:"unbuilt,omitempty"`
}

var (
	passed  = Result{Passes: 1}
	failed  = Result{Failures: 1}
	skipped = Result{}
)

func (r Result) runs() int { return r.Passes + r.Failures }

// Failed returns the names of the failing tests, sorted.
func (t Tests) Failed() []string {
	var names []string
	for name, result := range t.Results {
		if result.Failures > 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// OnlyUnbuilt reports whether there are failures, and all are of code that could not be compiled or loaded.
func (t Tests) OnlyUnbuilt(failures []string) bool {
	return len(failures) > 0 && !slices.ContainsFunc(failures, func(name string) bool { return !t.Results[name].Unbuilt })
}

// Add merges another report into t. Under one name a failure wins.
func (t *Tests) Add(other Tests) {
	t.Incomplete, t.Stopped = t.Incomplete || other.Incomplete, t.Stopped || other.Stopped
	for _, name := range slices.Sorted(maps.Keys(other.Results)) {
		t.count(name, other.Results[name])
		if t.Messages[name] == nil {
			t.Messages.add(name, other.Messages[name]...)
		}
	}
}

func (t *Tests) count(name string, result Result) {
	if old, known := t.Results[name]; known {
		result.Passes, result.Failures = result.Passes+old.Passes, result.Failures+old.Failures
	} else if len(t.Results) >= maxTests {
		t.Incomplete = true
		return
	}
	if t.Results == nil {
		t.Results = map[string]Result{}
	}
	t.Results[name] = result
}

// recorder collects the tests of one report.
type recorder struct {
	Tests
	mask       func(string) string
	repeats    map[string]int
	namesBytes int
}

func newRecorder(mask func(string) string) *recorder {
	return &recorder{mask: mask, repeats: map[string]int{}}
}

var absolutePath = regexp.MustCompile(`(^|[\s'"(\[=/])(/[^\s/'"()\[\]]+){2,}`)

// name makes text a name that is short, and the same wherever the tree lies.
func (r *recorder) name(text string) string {
	text = r.mask(strings.TrimSpace(text))
	if strings.Count(text, "/") > 1 {
		text = absolutePath.ReplaceAllStringFunc(text, func(found string) string {
			before, _, _ := strings.Cut(found, "/")
			return before + "…/" + stableName(found)
		})
	}
	return strings.Clone(work.Shorten(text, maxNameLength)) // or it would hold on to its whole line
}

// reserve reports whether there is room to keep a name.
func (r *recorder) reserve(name string) bool {
	r.namesBytes += len(name)
	r.Incomplete = r.Incomplete || r.namesBytes > maxNamesBytes
	return r.namesBytes <= maxNamesBytes
}

// record numbers a name that came before, and returns the name that it used.
func (r *recorder) record(name string, result Result) string {
	repeats := r.repeats[name]
	if repeats == 0 && len(r.repeats) >= maxTests || !r.reserve(name) {
		r.Incomplete = true
		return name
	}
	r.repeats[name]++
	if repeats > 0 {
		name = fmt.Sprintf("%s (%d)", name, repeats+1)
	}
	if result.runs() > 0 {
		r.count(name, result)
	}
	return name
}

// abort records a failure that kept tests from running.
func (r *recorder) abort(subject, how string) {
	r.Stopped = true
	r.record(strings.TrimSpace(subject+" ["+how+"]"), Result{Failures: 1, Abort: true, Unbuilt: how == buildFailed})
}
