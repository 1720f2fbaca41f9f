package github

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

func listPulls(c *call) reply {
	// GitHub ignores a head filter that lacks the owner.
	owner, branch, byHead := strings.Cut(c.query("head"), ":")
	base := c.query("base")
	issues := filtered(c.selectIssues(c.repo.issues), func(i *Issue) bool {
		p := i.pull
		return p != nil && (base == "" || base == p.base) &&
			(!byHead || strings.EqualFold(owner, p.headRepo.owner.Login) && branch == p.head)
	})
	return ok(page(c, issues, func(i *Issue) pullJSON { return i.pull.summaryJSON() }))
}

func getPull(c *call) reply {
	p := c.issue.pull
	return ok(p.detailJSON(p.askMergeable()))
}

func createPull(c *call) reply {
	var in struct {
		Title, Body, Head, Base string
		Draft                   bool
	}
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	if p := cmp.Or(
		checkText("PullRequest", "title", in.Title, 1, maxTitle),
		checkText("PullRequest", "base", in.Base, 1, maxTitle),
		checkText("PullRequest", "body", in.Body, 0, maxBody),
	); p != nil {
		return invalid(p)
	}
	opts := PullOptions{Title: in.Title, Body: in.Body, Head: in.Head, Base: in.Base, Draft: in.Draft}
	if owner, branch, qualified := strings.Cut(in.Head, ":"); qualified {
		from := c.visibleRepos(func(r *Repo) bool {
			return (r == c.repo || r.parent == c.repo) && strings.EqualFold(r.owner.Login, owner)
		})
		if len(from) == 0 {
			return invalid(&problem{Resource: "PullRequest", Field: "head", Code: "invalid"})
		}
		opts.From, opts.Head = from[0], branch
	}
	p, refusal := c.repo.addPull(c.token.user, opts)
	if refusal != nil {
		return invalid(refusal)
	}
	return created(p.detailJSON(nil))
}

func updatePull(c *call) reply {
	var in struct{ Title, Body string }
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	in.Title = cmp.Or(in.Title, c.issue.title)
	if p := cmp.Or(checkText("PullRequest", "title", in.Title, 1, maxTitle), checkText("PullRequest", "body", in.Body, 0, maxBody)); p != nil {
		return invalid(p)
	}
	if in.Title != c.issue.title {
		c.issue.record(event{kind: "renamed", actor: c.token.user, from: c.issue.title, to: in.Title})
		c.issue.title = in.Title
	}
	c.issue.text.replace(c.issue.author, c.token.user, in.Body)
	c.issue.touch()
	return ok(c.issue.pull.detailJSON(nil))
}

func listReviews(c *call) reply {
	reviews := filtered(c.issue.pull.reviews, func(r *review) bool { return r.visibleTo(c.token.user) })
	return ok(page(c, reviews, func(r *review) reviewJSON {
		out := r.json()
		out.HTML = c.html(r.text.body)
		return out
	}))
}

func listReviewComments(c *call) reply {
	var comments []*reviewComment
	for _, t := range c.issue.pull.threads {
		comments = append(comments, filtered(t.comments, func(m *reviewComment) bool { return m.review.visibleTo(c.token.user) })...)
	}
	return ok(page(c, comments, func(m *reviewComment) replyJSON {
		out := m.replyJSON()
		out.HTML = c.html(m.text.body)
		return out
	}))
}

func createReview(c *call) reply {
	var in struct {
		Body, Event string
		Commit      string `json:"commit_id"`
		Comments    []LineComment
	}
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	p := c.issue.pull
	states := map[string]string{"": pending, "COMMENT": Commented, "APPROVE": Approved, "REQUEST_CHANGES": ChangesRequested}
	state, commit := states[in.Event], cmp.Or(in.Commit, p.headSHA)
	switch {
	case c.lockedOut():
		return unprocessable("lock prevents review")
	case state == "":
		return unprocessable("Variable $event of type PullRequestReviewEvent was provided invalid value")
	case in.Body == "" && (state == Commented || state == ChangesRequested):
		return unprocessable("Body is required for this event")
	case c.repo.resolve(commit) != commit || !c.repo.isAncestor(commit, p.headSHA):
		return unprocessable("The commitOID is not part of the pull request")
	}
	tooLong := checkText("PullRequestReview", "body", in.Body, 0, maxBody)
	for _, comment := range in.Comments {
		tooLong = cmp.Or(tooLong, checkText("PullRequestReviewComment", "body", comment.Body, 1, maxBody))
	}
	if tooLong != nil {
		return unprocessable(cmp.Or(tooLong.Message, "Body can't be blank"))
	}
	r, refusal := p.addReview(c.token.user, state, in.Body, commit, in.Comments)
	if refusal != "" {
		return unprocessable(refusal)
	}
	return ok(r.json())
}

func createReply(c *call) reply {
	var in struct{ Body string }
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	t := find(c.issue.pull.threads, func(t *thread) bool { return t.comments[0].id == c.id("comment_id") })
	if t == nil {
		return refuse(http.StatusNotFound, "Parent comment not found")
	}
	if p := checkText("PullRequestReviewComment", "body", in.Body, 1, maxBody); p != nil {
		return invalid(p)
	}
	return created(t.reply(c.token.user, in.Body).replyJSON())
}

func deleteReviewComment(c *call) reply {
	for _, p := range c.repo.pulls() {
		for _, t := range p.threads {
			if m := find(t.comments, func(m *reviewComment) bool { return m.id == c.id("comment_id") }); m != nil {
				return c.remove(m.comment, m.remove)
			}
		}
	}
	return notFound()
}

func requestReviewers(c *call) reply {
	var in struct {
		Reviewers []string
		Teams     []string `json:"team_reviewers"`
	}
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	p, reviewers := c.issue.pull, mapped(in.Reviewers, c.s.user)
	for _, u := range reviewers {
		if u == p.author {
			return refuse(http.StatusUnprocessableEntity, "Review cannot be requested from pull request author.")
		}
		if u == nil || u.kind != kindUser || c.repo.grantedRole(u) == None {
			return refuse(http.StatusUnprocessableEntity, "Reviews may only be requested from collaborators.")
		}
	}
	for _, slug := range in.Teams {
		if c.token.NoMembers {
			return refuse(http.StatusUnprocessableEntity, "Could not resolve to a node with the global id of the team.")
		}
		if !c.repo.owner.team(slug).reaches(c.repo) {
			return refuse(http.StatusUnprocessableEntity, "Reviews may only be requested from collaborators.")
		}
	}
	for _, u := range reviewers {
		p.request(c.token.user, u)
	}
	for _, slug := range in.Teams {
		if !slices.Contains(p.requestedTeams, slug) {
			p.requestedTeams = append(p.requestedTeams, slug)
		}
	}
	return created(p.summaryJSON())
}
