package view

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/work"
)

const (
	maxPullPatch = 48 << 20
	// A page waits this long for commits from GitHub. The fetch goes on, for the next visit.
	fetchPatience = 3 * time.Second
	fetchLimit    = 5 * time.Minute
)

// Gap is why a diff is not all there.
type Gap string

// The gaps.
const (
	Fetching   Gap = "fetching"
	Unfetched  Gap = "unfetched"
	TooLarge   Gap = "too_large"
	Superseded Gap = "superseded" // only the request's own copy is left, which may be cut
)

// Changes is a diff for a person to read.
type Changes struct {
	SHA, Patch string
	AskPaths   []string // the files for which a person is asked about it
	Text       string   // what a step's request says beside the diff
	Pull       int      // set if it is the whole of that pull request
	PullURL    string
	Gap        Gap
}

// RequestChanges reads all of the commit that a request asks about. The request's own copy is cut at a size.
func (v Reader) RequestChanges(ctx context.Context, requestID int64) (Changes, error) {
	request, err := v.DB.GetApproval(ctx, requestID)
	if err != nil {
		return Changes{}, err
	}
	var asked work.ChangeSummary
	if err := json.Unmarshal(request.Payload, &asked); err != nil || asked.SHA == "" {
		return Changes{}, err
	}
	whole, err := v.DB.PatchOfCommit(ctx, request.ItemID, asked.SHA)
	if db.Missing(err) {
		return Changes{SHA: asked.SHA, Patch: asked.Patch, AskPaths: asked.Paths, Text: asked.Text, Gap: Superseded}, nil
	}
	return Changes{SHA: asked.SHA, Patch: string(whole), AskPaths: asked.Paths, Text: asked.Text}, err
}

// PresentChanges reads an item's pull request as it is now, whoever has pushed to it. It reads
// the item's stored work instead if there is no pull request, or if that work is a fix that was not pushed.
func (v Reader) PresentChanges(ctx context.Context, it work.Item) (Changes, error) {
	pull, err := v.DB.GetPull(ctx, it.Repo.ID, it.PullNumber())
	if err != nil && !db.Missing(err) {
		return Changes{}, err
	}
	if pull.HeadSHA == "" || it.Kind == work.PRFix && it.Status != work.RereviewRequested {
		if stored, err := v.Diff(ctx, it.ID); !db.Missing(err) {
			return Changes{SHA: stored.SHA, Patch: stored.Patch}, err
		}
	}
	if pull.HeadSHA == "" {
		return Changes{}, nil
	}
	changes := Changes{SHA: pull.HeadSHA, Pull: pull.Number, PullURL: pull.URL}
	if pull.IssueItemID != nil {
		first, err := v.DB.PatchOfCommit(ctx, *pull.IssueItemID, pull.HeadSHA)
		if !db.Missing(err) {
			changes.Patch = string(first)
			return changes, err
		}
	}
	switch changes.Patch, err = v.pullPatch(ctx, it.Repo, pull); {
	case errors.Is(err, errStillFetching):
		changes.Gap = Fetching
	case errors.Is(err, gitwt.ErrTooLarge):
		changes.Gap = TooLarge
	case err != nil:
		changes.Gap = Unfetched
	}
	return changes, ctx.Err()
}

var (
	errStillFetching = errors.New("the commits are still being fetched")
	errInBase        = errors.New("the base holds the head, so their fork is unknown")
)

func (v Reader) pullPatch(ctx context.Context, repo work.Repo, pull db.PullRequest) (string, error) {
	key := fmt.Sprint(repo.ID, " ", pull.BaseBranch, " ", pull.HeadSHA)
	mirror := v.Spaces.Git.Mirror(repo.ID)
	fork, known := v.Memo.forks().Get(key)
	if has, _ := mirror.Has(ctx, pull.HeadSHA); !known || !has {
		fetched := v.Memo.fetches.DoChan(key, func() (any, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchLimit)
			defer cancel()
			fork, err := v.forkOf(ctx, repo, pull)
			if err == nil {
				v.Memo.forks().Add(key, fork)
			}
			return fork, err
		})
		select {
		case <-time.After(fetchPatience):
			return "", errStillFetching
		case result := <-fetched:
			if result.Err != nil {
				return "", result.Err
			}
			fork, _ = result.Val.(string)
		}
	}
	var pieces []string
	err := mirror.FullPatch(ctx, fork, pull.HeadSHA, maxPullPatch, func(lines string) { pieces = append(pieces, v.Spaces.Masker.Mask(lines)) })
	return strings.Join(pieces, ""), err
}

// forkOf fetches a pull request, and returns the commit that GitHub compares its head with.
func (v Reader) forkOf(ctx context.Context, repo work.Repo, pull db.PullRequest) (string, error) {
	_, fork, err := v.Spaces.BranchPoint(ctx, repo, pull.BaseBranch, pull.HeadSHA)
	if err != nil || fork != pull.HeadSHA {
		return fork, err
	}
	// After a merge, the commit whose CI is followed is the merge commit.
	merge := cmp.Or(pull.CISHA, pull.HeadSHA)
	if merge == pull.HeadSHA {
		return "", errInBase
	}
	mirror := v.Spaces.Git.Mirror(repo.ID)
	before, err := mirror.FirstParent(ctx, merge)
	if err != nil {
		return "", err
	}
	return mirror.MergeBase(ctx, before, pull.HeadSHA)
}
