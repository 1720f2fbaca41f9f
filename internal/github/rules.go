package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	gh "github.com/google/go-github/v88/github"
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
	rest := c.rest()
	all, err := allPages(func(page gh.ListOptions) (rules []rule, resp *gh.Response, err error) {
		path := fmt.Sprintf("repos/%s/rules/branches/%s?per_page=%d&page=%d",
			c.FullName(), url.PathEscape(branch), page.PerPage, page.Page)
		req, err := rest.NewRequest(ctx, http.MethodGet, path, nil)
		if err == nil {
			resp, err = rest.Do(req, &rules)
		}
		return rules, resp, err
	})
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
			pattern := Pattern{Of: Patterned(r.Type)}
			err = errors.Join(err, readError("read the rule "+r.Type, json.Unmarshal(r.Parameters, &pattern)))
			rules.Patterns = append(rules.Patterns, pattern)
		case "required_signatures":
			rules.Signatures = true
		case "creation", "update", "pull_request", "merge_queue",
			"required_status_checks", "required_deployments", "workflows", "code_scanning":
			rules.Blocking = append(rules.Blocking, r.Type)
		}
	}
	slices.Sort(rules.Blocking)
	rules.Blocking = slices.Compact(rules.Blocking)
	return rules, err
}
