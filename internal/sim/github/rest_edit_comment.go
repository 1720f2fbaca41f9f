package github

import (
	"encoding/json"
	"net/http"
)

// RouteEditComment changes a comment on an issue or a pull request.
const RouteEditComment = "PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}"

func editComment(c *call) reply {
	var in struct{ Body string }
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	for _, i := range c.repo.issues {
		m := i.comment(c.id("comment_id"))
		if m == nil {
			continue
		}
		if m.author != c.token.user && c.token.role(c.repo) < Write {
			return refuse(http.StatusForbidden, "Must have push access to repository")
		}
		if p := checkText("IssueComment", "body", in.Body, 1, maxBody); p != nil {
			return invalid(p)
		}
		m.text.replace(m.author, c.token.user, in.Body)
		i.touch()
		return ok(m.json())
	}
	return notFound()
}
