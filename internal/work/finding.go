package work

import (
	"fmt"
	"slices"
)

// Severity is how much a finding matters. Only Must keeps a pull request from being ready.
type Severity string

// The severities.
const (
	Must   Severity = "must"
	Should Severity = "should"
	Nit    Severity = "nit"
)

// Values lists the severities, the gravest first.
func (Severity) Values() []string { return []string{string(Must), string(Should), string(Nit)} }

// Compare orders severities, the gravest first.
func (s Severity) Compare(other Severity) int {
	return slices.Index(s.Values(), string(s)) - slices.Index(s.Values(), string(other))
}

// Finding is one problem that a review found. Its tags are the schema that the agent answers in.
type Finding struct {
	Path       string   `json:"path" jsonschema:"From the repository's root. Empty if no file is concerned."`
	Line       int      `json:"line" jsonschema:"The first line concerned, numbered as in the new file. 0 if there is none."`
	EndLine    int      `json:"end_line,omitempty" jsonschema:"The last line concerned, if there are several."`
	Severity   Severity `json:"severity"`
	Message    string   `json:"message" jsonschema:"What goes wrong, when, and how to mend it."`
	Suggestion string   `json:"suggestion,omitempty" jsonschema:"Code that replaces exactly the lines from line to end_line, without a fence."`
}

// Place names the file and the lines, as path:line or path:line-end.
func (f Finding) Place() string {
	switch {
	case f.Line == 0:
		return f.Path
	case f.EndLine <= f.Line:
		return fmt.Sprintf("%s:%d", f.Path, f.Line)
	}
	return fmt.Sprintf("%s:%d-%d", f.Path, f.Line, f.EndLine)
}

// The states of a recorded finding.
const (
	FindingOpen      = "open"
	FindingFixed     = "fixed"     // a later review says so
	FindingDismissed = "dismissed" // a person resolved its thread
)
