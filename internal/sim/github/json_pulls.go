package github

import (
	"hash/crc32"
	"time"
)

// pullJSON is a pull request as a listing shows it.
type pullJSON struct {
	topicJSON
	pullPadding
	Head      sideJSON    `json:"head"`
	Base      sideJSON    `json:"base"`
	Draft     bool        `json:"draft"`
	MergedAt  *time.Time  `json:"merged_at"`
	MergeSHA  *string     `json:"merge_commit_sha"`
	Reviewers []*userJSON `json:"requested_reviewers"`
	Teams     []teamJSON  `json:"requested_teams"`
}

type sideJSON struct {
	Label string    `json:"label"`
	Ref   string    `json:"ref"`
	SHA   string    `json:"sha"`
	Repo  *repoJSON `json:"repo"`
	User  *userJSON `json:"user"`
}

func (p *Pull) summaryJSON() pullJSON {
	side := func(r *Repo, branch, sha string) sideJSON {
		return sideJSON{Label: r.owner.Login + ":" + branch, Ref: branch, SHA: sha, Repo: r.json(), User: r.owner.json()}
	}
	out := pullJSON{
		topicJSON: p.topicJSON(), Head: side(p.headRepo, p.head, p.headSHA), Base: side(p.repo, p.base, p.baseSHA),
		Draft: p.draft, MergedAt: p.mergedAt(), MergeSHA: orNull(p.mergeSHA),
		Reviewers: mapped(p.requested, (*User).json), Teams: mapped(p.requestedTeams, p.repo.teamJSON),
	}
	out.entity = newEntity("PR", p.id+1<<32, p.htmlURL()) // its id differs from that of its issue
	return out
}

func (p *Pull) mergedAt() *time.Time {
	if p.mergedBy == nil {
		return nil
	}
	return orNull(p.closed)
}

type pullDetailJSON struct {
	pullJSON
	pullDetailPadding
	Mergeable      *bool     `json:"mergeable"`
	MergeableState string    `json:"mergeable_state"`
	Merged         bool      `json:"merged"`
	MergedBy       *userJSON `json:"merged_by"`
}

func (p *Pull) detailJSON(mergeable *bool) pullDetailJSON {
	return pullDetailJSON{
		pullJSON: p.summaryJSON(), Mergeable: mergeable, MergeableState: p.mergeState(mergeable),
		Merged: p.mergedBy != nil, MergedBy: p.mergedBy.json(),
	}
}

type teamJSON struct {
	entity
	teamPadding
	Slug string `json:"slug"`
	Type string `json:"type"`
}

func (r *Repo) teamJSON(slug string) teamJSON {
	id, page := int64(crc32.ChecksumIEEE([]byte(slug))), r.s.URL+"/orgs/"+r.owner.Login+"/teams/"+slug
	return teamJSON{entity: newEntity("T", id, page), Slug: slug, Type: "organization"}
}

type reviewJSON struct {
	entity
	authorship
	reviewPadding
	Body      string    `json:"body"`
	State     string    `json:"state"`
	Commit    string    `json:"commit_id"`
	Submitted time.Time `json:"submitted_at,omitzero"`
}

func (r *review) json() reviewJSON {
	return reviewJSON{
		entity: newEntity("PRR", r.id, r.htmlURL("pullrequestreview-")), authorship: r.issue.repo.authorship(r.author),
		Body: r.text.body, State: r.state, Commit: r.commit, Submitted: r.submitted(),
	}
}

type replyJSON struct {
	commentJSON
	reviewPadding
	Review         int64  `json:"pull_request_review_id"`
	InReplyTo      int64  `json:"in_reply_to_id"`
	Path           string `json:"path"`
	Hunk           string `json:"diff_hunk"`
	Commit         string `json:"commit_id"`
	OriginalCommit string `json:"original_commit_id"`
}

func (c *reviewComment) replyJSON() replyJSON {
	t := c.thread
	return replyJSON{
		commentJSON: c.jsonAs("PRRC", c.threadURL()), Review: c.review.id, InReplyTo: t.comments[0].id,
		Path: t.anchor.Path, Hunk: t.hunk, Commit: t.pull.headSHA, OriginalCommit: t.commit,
	}
}

func (c *reviewComment) threadURL() string { return c.htmlURL("discussion_r") }
