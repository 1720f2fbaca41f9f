package github

import (
	"fmt"
	"hash/crc32"
	"time"
)

func (p *Pull) mergedAt() *time.Time {
	if p.mergedBy == nil {
		return nil
	}
	return orNull(p.closed)
}

func (p *Pull) summaryJSON() object {
	side := func(r *Repo, branch, sha string) object {
		return object{"label": r.owner.Login + ":" + branch, "ref": branch, "sha": sha, "repo": r.json(), "user": r.owner.json()}
	}
	return p.sharedJSON().with(object{
		// A pull request's id differs from that of its issue.
		"id": p.id + 1<<32, "node_id": p.nodeID(), "url": p.pullURL(), "issue_url": p.apiURL(),
		"head": side(p.headRepo, p.head, p.headSHA), "base": side(p.repo, p.base, p.baseSHA),
		"draft": p.draft, "merged_at": p.mergedAt(), "merge_commit_sha": orNull(p.mergeSHA), "auto_merge": nil,
		"requested_reviewers": mapped(p.requested, (*User).json),
		"_links":              hrefs(p.pullURL(), "self html issue comments commits statuses review_comment review_comments"),
	}).links(p.pullURL(), "comments commits diff patch review_comment review_comments statuses")
}

func (r *Repo) teamJSON(slug string) object {
	self := r.s.APIURL() + "/orgs/" + r.owner.Login + "/teams/" + slug
	return object{
		"id": crc32.ChecksumIEEE([]byte(slug)), "node_id": "T_" + slug, "name": slug, "slug": slug, "url": self,
		"type": "organization", "permission": "push", "description": nil, "parent": nil,
	}.links(self, "html members repositories")
}

func hrefs(address, names string) object { return object{}.fill(object{"href": address}, names) }

func (p *Pull) detailJSON(mergeable *bool) object {
	state := "unknown"
	if mergeable != nil {
		state = map[bool]string{true: "clean", false: "dirty"}[*mergeable]
	}
	size := p.size()
	return p.summaryJSON().with(object{
		"mergeable": mergeable, "mergeable_state": state, "maintainer_can_modify": false,
		"merged": p.mergedBy != nil, "merged_by": p.mergedBy.json(),
		"comments": len(p.comments), "review_comments": len(p.reviewComments()),
		"commits": size.commits, "changed_files": size.files, "additions": size.added, "deletions": size.deleted,
	})
}

func (r *review) json() object {
	p := r.issue.pull
	o := object{
		"id": r.id, "node_id": nodeID("PRR", r.id), "body": r.text.body, "state": r.state, "commit_id": r.commit,
		"user": r.author.json(), "author_association": p.repo.association(r.author),
		"html_url": r.htmlURL("pullrequestreview-"), "pull_request_url": p.pullURL(),
		"_links": hrefs(p.pullURL(), "html pull_request"),
	}
	if r.state != pending {
		o["submitted_at"] = r.submitted()
	}
	return o
}

func (c *reviewComment) json() object {
	t, p := c.thread, c.thread.pull
	o := c.comment.json().with(object{
		"node_id": nodeID("PRRC", c.id), "pull_request_review_id": c.review.id,
		"url": fmt.Sprintf("%s/pulls/comments/%d", p.repo.apiURL(), c.id), "html_url": c.htmlURL("discussion_r"),
		"pull_request_url": p.pullURL(), "_links": hrefs(p.pullURL(), "self html pull_request"),
		"path": t.anchor.Path, "diff_hunk": t.hunk, "commit_id": p.headSHA, "original_commit_id": t.commit,
		"side": t.anchor.Side, "original_line": t.anchor.Line,
		"start_line": orNull(t.current(t.anchor.StartLine)), "original_start_line": orNull(t.anchor.StartLine),
	})
	delete(o, "issue_url")
	if !t.outdated {
		o["line"] = t.current(t.anchor.Line)
	}
	if first := t.comments[0]; c != first {
		o["in_reply_to_id"] = first.id
	}
	return o
}
