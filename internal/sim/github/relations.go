package github

import (
	"encoding/json"
	"net/http"
	"slices"
)

// The routes of dependencies and sub-issues.
const (
	RouteBlockedBy     = "GET /repos/{owner}/{repo}/issues/{issue_number}/dependencies/blocked_by"
	RouteListSubIssues = "GET /repos/{owner}/{repo}/issues/{issue_number}/sub_issues"
	RouteAddSubIssue   = "POST /repos/{owner}/{repo}/issues/{issue_number}/sub_issues"
)

// BlockBy marks the issue as blocked by another, as the sidebar does.
func (i *Issue) BlockBy(blocker *Issue) {
	defer i.s.lock()()
	i.blockedBy = append(i.blockedBy, blocker)
}

// SubIssues returns the numbers of the sub-issues, in the order in which they were added.
func (i *Issue) SubIssues() []int {
	defer i.s.lock()()
	return mapped(i.subIssues, func(child *Issue) int { return child.Number })
}

func listBlockedBy(c *call) reply { return c.listRelated(c.issue.blockedBy) }
func listSubIssues(c *call) reply { return c.listRelated(c.issue.subIssues) }

func (c *call) listRelated(issues []*Issue) reply {
	return ok(page(c, filtered(issues, func(i *Issue) bool { return i.exists() && c.token.sees(i.repo) }), (*Issue).json))
}

// addSubIssue knows only the issues of the parent's own repository.
func addSubIssue(c *call) reply {
	var in struct {
		ID int64 `json:"sub_issue_id"`
	}
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	at := slices.IndexFunc(c.repo.issues, func(i *Issue) bool { return i.id == in.ID && i.exists() })
	if at < 0 {
		return refuse(http.StatusNotFound, "The provided sub-issue does not exist")
	}
	child := c.repo.issues[at]
	if child == c.issue || slices.ContainsFunc(c.repo.issues, func(i *Issue) bool { return slices.Contains(i.subIssues, child) }) {
		return invalid(&problem{Resource: "Issue", Field: "sub_issue_id", Code: "invalid"})
	}
	c.issue.subIssues = append(c.issue.subIssues, child)
	return created(c.issue.json())
}
