package github

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v88/github"
)

// Mergeable says whether a pull request merges cleanly.
type Mergeable string

// GitHub works it out in the background, so ask again after MergeUnknown.
const (
	MergeUnknown     Mergeable = "unknown"
	MergeClean       Mergeable = "clean"
	MergeConflicting Mergeable = "conflicting"
)

// Pull is a pull request.
type Pull struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	URL    string `json:"url"`
	Author User   `json:"author"`
	Open   bool   `json:"open"`
	Draft  bool   `json:"draft"`

	HeadRef string `json:"head_ref"`
	HeadSHA string `json:"head_sha"`
	BaseRef string `json:"base_ref"`
	Fork    bool   `json:"fork"`

	Merged bool `json:"merged"`
	// MergeCommit is empty until the pull request is merged.
	MergeCommit string `json:"merge_commit"`
	// Mergeable is only ever known to Client.Pull.
	Mergeable Mergeable `json:"mergeable"`
	// MergeState is also known only to Client.Pull.
	MergeState MergeState `json:"merge_state,omitempty"`

	RequestedReviewers []User `json:"requested_reviewers"`
	// RequestedTeams holds slugs.
	RequestedTeams []string `json:"requested_teams"`

	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	// ClosedAt is zero while the pull request is open.
	ClosedAt time.Time `json:"closed_at"`
}

func (c *Client) pullFrom(pr *gh.PullRequest) Pull {
	pull := Pull{
		Number:             pr.GetNumber(),
		Title:              pr.GetTitle(),
		Body:               pr.GetBody(),
		URL:                pr.GetHTMLURL(),
		Author:             userFrom(pr.GetUser()),
		Open:               pr.GetState() == "open",
		Draft:              pr.GetDraft(),
		HeadRef:            pr.GetHead().GetRef(),
		HeadSHA:            pr.GetHead().GetSHA(),
		BaseRef:            pr.GetBase().GetRef(),
		Fork:               pr.GetHead().GetRepo().GetID() != c.id,
		Merged:             pr.GetMerged() || pr.MergedAt != nil, // listings have only the time
		Mergeable:          MergeUnknown,
		MergeState:         mergeState(pr.GetMergeableState()),
		RequestedReviewers: convert(pr.RequestedReviewers, userFrom),
		RequestedTeams:     convert(pr.RequestedTeams, (*gh.Team).GetSlug),
		CreatedAt:          pr.GetCreatedAt().Time,
		UpdatedAt:          pr.GetUpdatedAt().Time,
		ClosedAt:           pr.GetClosedAt().Time,
	}
	// Before the merge, this is the SHA of a trial merge.
	if pull.Merged {
		pull.MergeCommit = pr.GetMergeCommitSHA()
	}
	if pr.GetMergeable() {
		pull.Mergeable = MergeClean
	} else if pr.Mergeable != nil {
		pull.Mergeable = MergeConflicting
	}
	return pull
}

// Pull reads a pull request afresh.
func (c *Client) Pull(ctx context.Context, number int) (Pull, error) {
	pr, _, err := c.rest().PullRequests.Get(ctx, c.owner, c.name, number)
	if err := requireComplete(pr.GetNumber() == number, err); err != nil {
		return Pull{}, readError("read "+c.ref(number), err)
	}
	return c.pullFrom(pr), nil
}

// PullByHead finds the pull request of one of the repository's own branches:
// the open one, or else the newest.
func (c *Client) PullByHead(ctx context.Context, branch string) (pull Pull, found bool, err error) {
	action := fmt.Sprintf("find the pull request of %s in %s", branch, c.FullName())
	// The filter names the owner, and would find nothing under a former one.
	repo, err := c.info(ctx)
	if err != nil {
		return Pull{}, false, readError(action, err)
	}
	owner, _, _ := strings.Cut(repo.FullName, "/")
	rest := c.rest()
	all, err := allPages(func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return rest.PullRequests.List(ctx, c.owner, c.name, &gh.PullRequestListOptions{
			State: "all", Head: owner + ":" + branch, Sort: "created", Direction: "desc", ListOptions: page,
		})
	})
	pulls := slices.DeleteFunc(convert(all, c.pullFrom), func(p Pull) bool { return p.Fork || p.HeadRef != branch })
	if len(pulls) == 0 {
		return Pull{}, false, readError(action, err)
	}
	return pulls[max(0, slices.IndexFunc(pulls, func(p Pull) bool { return p.Open }))], true, nil
}

// NewPull is a pull request to open between two of the repository's branches.
type NewPull struct {
	Title, Body string
	Head, Base  string
	// Draft is dropped where the repository's plan has no drafts.
	Draft bool
}

// CreatePull opens a pull request. It may return ErrPullExists, ErrNoCommits, ErrNoBase or ErrNoHead.
func (c *Client) CreatePull(ctx context.Context, pull NewPull) (Pull, error) {
	request := &gh.NewPullRequest{Title: &pull.Title, Body: &pull.Body, Head: &pull.Head, Base: &pull.Base, Draft: &pull.Draft}
	created, _, err := c.rest().PullRequests.Create(ctx, c.owner, c.name, request)
	switch err = requireComplete(created.GetNumber() != 0, err); {
	case err == nil:
		return c.pullFrom(created), nil
	case pull.Draft && rejectedFor(err, "draft pull requests are not supported"):
		pull.Draft = false
		return c.CreatePull(ctx, pull)
	case rejectedFor(err, "pull request already exists"):
		err = ErrPullExists
	case rejectedFor(err, "no commits between"):
		err = ErrNoCommits
	case rejectedFor(err, "base invalid"):
		err = ErrNoBase
	case rejectedFor(err, "head invalid"):
		err = ErrNoHead
	}
	return Pull{}, writeError(fmt.Sprintf("open a pull request for %s in %s", pull.Head, c.FullName()), err)
}

// Describe replaces a pull request's title and description.
func (c *Client) Describe(ctx context.Context, number int, title, body string) error {
	edited, _, err := c.rest().PullRequests.Edit(ctx, c.owner, c.name, number, &gh.PullRequest{Title: &title, Body: &body})
	return writeError("update the description of "+c.ref(number), requireComplete(edited.GetNumber() == number, err))
}

// UpdateBranch has GitHub merge the base into a pull request's branch, which it does a moment
// later. It gives an InvalidError if the head is another by now, or if there is nothing to merge.
func (c *Client) UpdateBranch(ctx context.Context, number int, head string) error {
	_, _, err := c.rest().PullRequests.UpdateBranch(ctx, c.owner, c.name, number, &gh.PullRequestBranchUpdateOptions{ExpectedHeadSHA: &head})
	if _, accepted := errors.AsType[*gh.AcceptedError](err); accepted {
		return nil
	}
	return writeError("update the branch of "+c.ref(number), err)
}

// RequestReviewers asks for reviews. A reviewer is a login, or a team as
// org/slug. One who cannot be asked, such as the author, fails them all.
func (c *Client) RequestReviewers(ctx context.Context, number int, reviewers []string) error {
	if len(reviewers) == 0 {
		return nil
	}
	var request gh.ReviewersRequest
	for _, reviewer := range reviewers {
		if _, slug, team := strings.Cut(reviewer, "/"); team {
			request.TeamReviewers = append(request.TeamReviewers, slug)
		} else {
			request.Reviewers = append(request.Reviewers, reviewer)
		}
	}
	_, _, err := c.rest().PullRequests.RequestReviewers(ctx, c.owner, c.name, number, request)
	return writeError("request reviewers for "+c.ref(number), err)
}

// OpenPulls lists the open pull requests, oldest first.
func (c *Client) OpenPulls(ctx context.Context) ([]Pull, error) {
	rest := c.rest()
	all, err := allPages(func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return rest.PullRequests.List(ctx, c.owner, c.name, &gh.PullRequestListOptions{State: "open", Sort: "created", Direction: "asc", ListOptions: page})
	})
	return convert(all, c.pullFrom), readError("list the open pull requests of "+c.FullName(), err)
}
