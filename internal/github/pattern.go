package github

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// PatternKind is what a ruleset can have a pattern for.
type PatternKind string

// The values are GitHub's types of rule.
const (
	BranchName     PatternKind = "branch_name_pattern"
	CommitMessage  PatternKind = "commit_message_pattern"
	AuthorEmail    PatternKind = "commit_author_email_pattern"
	CommitterEmail PatternKind = "committer_email_pattern"
)

// Pattern is a ruleset's demand on a text.
type Pattern struct {
	Of       PatternKind `json:"-"`
	Operator string      `json:"operator"`
	Text     string      `json:"pattern"`
	Negate   bool        `json:"negate"`
}

// refuses reports whether the text breaks the rule. A rule that factory cannot evaluate is left to GitHub.
func (p Pattern) refuses(text string) bool {
	var matches bool
	switch p.Operator {
	case "starts_with":
		matches = strings.HasPrefix(text, p.Text)
	case "ends_with":
		matches = strings.HasSuffix(text, p.Text)
	case "contains":
		matches = strings.Contains(text, p.Text)
	case "regex": // GitHub's syntax is RE2 too
		expression, err := regexp.Compile(p.Text)
		if err != nil {
			return false
		}
		matches = expression.MatchString(text)
	default:
		return false
	}
	return matches == p.Negate
}

// String is the demand in words, such as "must not start with `wip`".
func (p Pattern) String() string {
	must, verb := "must", "match"
	if p.Negate {
		must = "must not"
	}
	if known, ok := map[string]string{"starts_with": "start with", "ends_with": "end with", "contains": "contain"}[p.Operator]; ok {
		verb = known
	}
	return fmt.Sprintf("%s %s `%s`", must, verb, p.Text)
}

// Refusing returns the first pattern that is of one of the kinds and refuses the text.
func (r Rules) Refusing(text string, kinds ...PatternKind) (Pattern, bool) {
	for _, pattern := range r.Patterns {
		if slices.Contains(kinds, pattern.Of) && pattern.refuses(text) {
			return pattern, true
		}
	}
	return Pattern{}, false
}
