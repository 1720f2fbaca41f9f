package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
)

// Rules is what a repository's rulesets demand of a push to a branch. It shows
// neither classic branch protection nor who may bypass a rule.
type Rules struct {
	// Blocking holds the types of the rules that refuse any new commit pushed
	// directly, such as "creation", "update" and "pull_request".
	Blocking []string
	// Patterns are what the names, addresses and messages of a push must look like.
	Patterns []Pattern
	// Signatures says that commits must be signed.
	Signatures bool
}

// rule is one rule of a ruleset. go-github's own type fails on kinds that it does not know.
type rule struct {
	Type       string          `json:"type"`
	Parameters json.RawMessage `json:"parameters"`
}

func (c *Client) rulesOf(ctx context.Context, branch string) ([]rule, error) {
	all, err := listAs[rule](ctx, c.route(), "repos/"+c.FullName()+"/rules/branches/"+url.PathEscape(branch))
	// A plan or a server without rulesets has no rules.
	if forbidden, ok := errors.AsType[*ForbiddenError](err); ok && mentions(forbidden.Message, "upgrade to") {
		err = nil
	} else if errors.Is(err, ErrNotFound) {
		_, err = c.info(ctx)
	}
	return all, readError(fmt.Sprintf("read the rules of %s in %s", branch, c.FullName()), err)
}

// BranchRules reads the rules of a branch, which need not exist.
func (c *Client) BranchRules(ctx context.Context, branch string) (Rules, error) {
	all, err := c.rulesOf(ctx, branch)
	var rules Rules
	for _, r := range all {
		switch r.Type {
		case string(BranchName), string(CommitMessage), string(AuthorEmail), string(CommitterEmail):
			pattern := Pattern{Of: PatternKind(r.Type)}
			err = errors.Join(err, readError("read the rule "+r.Type, json.Unmarshal(r.Parameters, &pattern)))
			rules.Patterns = append(rules.Patterns, pattern)
		case "required_signatures":
			rules.Signatures = true
		case "creation", "update", "pull_request", "merge_queue",
			"required_status_checks", "required_deployments", "workflows", "code_scanning":
			rules.Blocking = append(rules.Blocking, r.Type)
		}
	}
	rules.Blocking = sortedSet(rules.Blocking)
	return rules, err
}
