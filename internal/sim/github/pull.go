package github

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Pull is a pull request. Labels, comments and closing come from its Issue.
type Pull struct {
	*Issue

	headRepo         *Repo
	head, base       string
	headSHA, baseSHA string
	draft            bool
	mergedBy         *User
	mergeSHA         string
	mergeAsked       string // the pair of commits that mergeability was last asked for
	mergeable        *bool
	requested        []*User
	requestedTeams   []string // slugs
	reviews          []*review
	threads          []*thread
}

// PullOptions describe a new pull request.
type PullOptions struct {
	Title, Body string
	// Head is the branch with the changes.
	Head string
	// From is the fork that holds Head, if any.
	From *Repo
	// Base defaults to the default branch.
	Base  string
	Draft bool
}

// PullState is a copy of a pull request.
type PullState struct {
	IssueState
	Head, HeadSHA, Base string
	Draft, Merged       bool
	RequestedReviewers  []string
}

// OpenPull opens a pull request for a branch that exists.
func (r *Repo) OpenPull(by *User, opts PullOptions) *Pull {
	defer r.s.lock()()
	p, refusal := r.addPull(by, opts)
	if refusal != nil {
		r.s.failf("open a pull request for %s: %v", opts.Head, refusal)
	}
	return p
}

// Pulls returns all pull requests, oldest first.
func (r *Repo) Pulls() []*Pull {
	defer r.s.lock()()
	return r.pulls()
}

// State returns the pull request as it is.
func (p *Pull) State() PullState {
	defer p.s.lock()()
	return PullState{
		IssueState: p.state(), Head: p.head, HeadSHA: p.headSHA, Base: p.base,
		Draft: p.draft, Merged: p.mergedBy != nil,
		RequestedReviewers: logins(p.requested),
	}
}

// SetDraft turns the pull request into a draft, or marks it ready.
func (p *Pull) SetDraft(draft bool) {
	defer p.s.lock()()
	p.draft = draft
	p.touch()
}

// Merge makes a merge commit, unless there is a Refusal, and returns its SHA. On the default branch it
// closes the issues that the body or a commit names with a closing keyword.
func (p *Pull) Merge(by *User) string {
	defer p.s.lock()()
	r := p.repo
	if refusal := p.refusal(); refusal != "" {
		p.s.failf("merge %s: %s", p.htmlURL(), refusal)
	}
	tree, _ := p.mergeTree()
	p.mergeSHA = r.git("-c", "user.name="+by.Login, "-c", "user.email="+by.email(),
		"commit-tree", tree, "-p", p.baseSHA, "-p", p.headSHA,
		"-m", fmt.Sprintf("Merge pull request #%d from %s", p.Number, p.headLabel()))
	r.git("update-ref", branchRef(p.base), p.mergeSHA, p.baseSHA)
	p.mergedBy = by
	p.record(event{kind: "merged", actor: by})
	p.close(by)
	if p.base == r.opts.DefaultBranch {
		r.closeMentioned(by, p.text.body)
		for _, commit := range r.log(p.baseSHA + ".." + p.headSHA) {
			r.closeMentioned(by, commit.Message)
		}
	}
	r.followBranches(by)
	return p.mergeSHA
}

var closingKeyword = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+([\w.-]+/[\w.-]+)?#(\d+)`)

func (r *Repo) closeMentioned(by *User, message string) {
	for _, match := range closingKeyword.FindAllStringSubmatch(message, -1) {
		number, _ := strconv.Atoi(match[2])
		if in := r.s.repo(cmp.Or(match[1], r.fullName())); in != nil && in.issue(number).exists() {
			in.issue(number).close(by)
		}
	}
}

func (r *Repo) pulls() []*Pull {
	issues := filtered(r.issues, func(i *Issue) bool { return i.pull != nil && i.exists() })
	return mapped(issues, func(i *Issue) *Pull { return i.pull })
}

func (r *Repo) addPull(by *User, opts PullOptions) (*Pull, *problem) {
	p := &Pull{
		headRepo: cmp.Or(opts.From, r), head: opts.Head,
		base: cmp.Or(opts.Base, r.opts.DefaultBranch), draft: opts.Draft,
	}
	p.headSHA, p.baseSHA = p.headRepo.resolve(branchRef(p.head)), r.resolve(branchRef(p.base))
	custom := func(format string, args ...any) *problem {
		return &problem{Resource: "PullRequest", Code: "custom", Message: fmt.Sprintf(format, args...)}
	}
	twin := func(o *Pull) bool { return o.isOpen() && o.headLabel() == p.headLabel() && o.base == p.base }
	switch {
	case p.baseSHA == "":
		return nil, &problem{Resource: "PullRequest", Field: "base", Code: "invalid"}
	case p.headSHA == "":
		return nil, &problem{Resource: "PullRequest", Field: "head", Code: "invalid"}
	case slices.ContainsFunc(r.pulls(), twin):
		return nil, custom("A pull request already exists for %s.", p.headLabel())
	case r.isAncestor(p.headSHA, p.baseSHA):
		return nil, custom("No commits between %s and %s", p.base, p.head)
	case p.draft && r.opts.NoDrafts:
		return nil, custom("Draft pull requests are not supported in this repository.")
	}
	p.Issue = r.addIssue(by, cmp.Or(opts.Title, opts.Head), opts.Body)
	p.pull = p
	p.publishHead()
	return p, nil
}

func (p *Pull) headLabel() string { return p.headRepo.owner.Login + ":" + p.head }

func (p *Pull) publishHead() {
	ref := fmt.Sprintf("refs/pull/%d/head", p.Number)
	if p.headRepo == p.repo {
		p.repo.git("update-ref", ref, p.headSHA)
	} else {
		p.repo.git("fetch", "--quiet", p.headRepo.gitDir(), "+"+p.headSHA+":"+ref)
	}
}

// followBranches brings open pull requests up to date after a branch of r moved.
func (r *Repo) followBranches(by *User) {
	pulls := r.pulls()
	if r.parent != nil {
		pulls = append(pulls, r.parent.pulls()...)
	}
	for _, p := range pulls {
		if p.isOpen() {
			p.follow(by)
		}
	}
}

func (p *Pull) follow(by *User) {
	head, base := p.headRepo.resolve(branchRef(p.head)), p.repo.resolve(branchRef(p.base))
	if head == "" || base == "" {
		p.close(by)
		return
	}
	p.baseSHA = base
	if before := p.headSHA; head != before {
		p.headSHA = head
		p.publishHead()
		for _, t := range p.threads {
			t.follow(before, head)
		}
		p.touch()
	}
}

func (p *Pull) mergeTree() (tree string, clean bool) {
	out, clean := p.repo.recall("merge-tree", "--write-tree", p.baseSHA, p.headSHA)
	return strings.TrimSpace(out), clean
}

// askMergeable returns nil the first time after either side moved: GitHub only
// starts computing when asked.
func (p *Pull) askMergeable() *bool {
	switch pair := p.baseSHA + p.headSHA; {
	case !p.isOpen():
		return nil
	case p.mergeAsked != pair:
		p.mergeAsked, p.mergeable = pair, nil
	case p.mergeable == nil:
		_, clean := p.mergeTree()
		p.mergeable = &clean
	}
	return p.mergeable
}

func (p *Pull) request(by, reviewer *User) {
	if !slices.Contains(p.requested, reviewer) {
		p.requested = append(p.requested, reviewer)
		p.record(event{kind: "review_requested", actor: by, subject: reviewer})
	}
}
