package github

import "testing"

func TestPatterns(t *testing.T) {
	t.Parallel()
	for pattern, refuses := range map[Pattern]bool{
		{Operator: "starts_with", Text: "factory/"}:             false,
		{Operator: "starts_with", Text: "issue"}:                true,
		{Operator: "ends_with", Text: "-7"}:                     false,
		{Operator: "ends_with", Text: "issue"}:                  true,
		{Operator: "contains", Text: "issue"}:                   false,
		{Operator: "contains", Text: "issue", Negate: true}:     true,
		{Operator: "regex", Text: `^(feat|fix)/`}:               true,
		{Operator: "regex", Text: `^(feat|fix)/`, Negate: true}: false,
		{Operator: "regex", Text: `(`}:                          false,
		{Operator: "rhymes_with", Text: "orange"}:               false,
	} {
		equal(t, pattern.String(), pattern.refuses("factory/issue-7"), refuses)
	}
}
