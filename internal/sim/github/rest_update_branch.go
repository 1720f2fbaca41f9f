package github

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

// webEmail is the committer of what GitHub commits itself.
const webEmail = "noreply@github.com"

// updateBranch merges at once, where GitHub does so a moment after its reply.
func updateBranch(c *call) reply {
	var in struct {
		Expected string `json:"expected_head_sha"`
	}
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	p, r, by := c.issue.pull, c.repo, c.token.user
	tree, clean := p.mergeTree()
	switch {
	case p.headRepo != r:
		return refuse(http.StatusForbidden, "user doesn't have permission to update head repository")
	case in.Expected != "" && in.Expected != p.headSHA:
		return refuse(http.StatusUnprocessableEntity, "expected head sha didn't match current head ref.")
	case !p.isOpen() || r.isAncestor(p.baseSHA, p.headSHA):
		return refuse(http.StatusUnprocessableEntity, "There are no new commits on the base branch.")
	case !clean:
		return refuse(http.StatusUnprocessableEntity, "merge conflict between base and head")
	case slices.ContainsFunc(r.rulesOf(p.head), Rule.wantsPull):
		return refuse(http.StatusUnprocessableEntity, "Changes must be made through a pull request.")
	}
	sha := r.git("-c", "author.name="+by.Login, "-c", "author.email="+by.email(), "-c", "committer.name=GitHub", "-c", "committer.email="+webEmail,
		"commit-tree", tree, "-p", p.headSHA, "-p", p.baseSHA, "-m", fmt.Sprintf("Merge branch '%s' into %s", p.base, p.head))
	r.git("update-ref", branchRef(p.head), sha, p.headSHA)
	r.followBranches(by)
	return reply{http.StatusAccepted, encode(struct {
		Message string `json:"message"`
		URL     string `json:"url"`
	}{"Updating pull request branch.", p.htmlURL()})}
}
