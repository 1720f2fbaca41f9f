package console

import (
	"context"
	"errors"
	"net/http"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// How long GitHub's answer about a person's rights is trusted.
const (
	maxAgeToSee = 5 * time.Minute
	maxAgeToAct = 10 * time.Second
)

// rightsTimeout keeps one slow repository from holding up a list of many.
const rightsTimeout = 5 * time.Second

var errRightsUnknown = &problem{http.StatusServiceUnavailable, "GitHub could not be asked what you may see. Try again in a moment."}

// rights is what one person may do in one repository.
type rights struct {
	see, act bool
	asOf     time.Time
}

type rightsKey struct {
	who    viewer
	repoID int64
}

type rightsCache = lru.Cache[rightsKey, rights]

func newRightsCache() *rightsCache {
	cache, _ := lru.New[rightsKey, rights](20_000) // only a size below one is an error
	return cache
}

// rightsIn answers from the cache if that is no older than maxAge. What belongs to no repository is for operators.
func (c *Console) rightsIn(ctx context.Context, who viewer, repo work.Repo, maxAge time.Duration) (rights, error) {
	if who.Operator || who.ByLink {
		return rights{see: true, act: true}, nil
	}
	if repo.ID == 0 {
		return rights{}, nil
	}
	key := rightsKey{who, repo.ID}
	if known, ok := c.rights.Get(key); ok && time.Since(known.asOf) < maxAge {
		return known, nil
	}
	fresh, err := c.askGitHub(ctx, c.Hub.Of(repo), who)
	if errors.Is(err, errSignedOut) {
		return rights{}, errors.Join(err, c.DB.EndSessionsAs(ctx, who.AccountID, who.Login))
	}
	if github.Denied(err) {
		fresh, err = rights{}, nil // factory itself has lost the repository
	}
	if err != nil {
		return rights{}, errRightsUnknown
	}
	fresh.asOf = time.Now()
	c.rights.Add(key, fresh)
	return fresh, nil
}

// askGitHub ends a session whose login has passed to another account, since GitHub answers by login alone.
func (c *Console) askGitHub(ctx context.Context, repo *github.Client, who viewer) (rights, error) {
	ctx, cancel := context.WithTimeout(ctx, rightsTimeout)
	defer cancel()
	permission, err := repo.Permission(ctx, who.Login)
	switch {
	case err != nil, permission.AccountID == 0:
		return rights{}, err
	case permission.AccountID != who.AccountID:
		return rights{}, errSignedOut
	case permission.Write || !permission.Read:
		return rights{see: permission.Write, act: permission.Write && access.Allowed(c.Config(), who.Login)}, nil
	}
	// Everyone on GitHub can read a public repository, but its transcripts and costs are not public.
	info, err := repo.Info(ctx)
	return rights{see: info.Private}, err
}

// maySee refuses a viewer who may not see a repository, and tells whether they may also act in it.
func (c *Console) maySee(v *visit, repo work.Repo) (mayAct bool, err error) {
	granted, err := c.rightsIn(v.Context(), v.viewer, repo, maxAgeToSee)
	if err == nil && !granted.see {
		err = errNotFound
	}
	return granted.act, err
}

// mayAct refuses a viewer who is not authorised in a repository.
func (c *Console) mayAct(v *visit, repo work.Repo) error {
	granted, err := c.rightsIn(v.Context(), v.viewer, repo, maxAgeToAct)
	switch {
	case err != nil || granted.act:
		return err
	case !granted.see:
		return errNotFound
	}
	return &problem{http.StatusForbidden, "That takes write access to " + repo.Name + ", and a place in `allowed_users` if that is set."}
}

// visibleRepos is the repositories that a person may see.
type visibleRepos struct {
	Repos   []work.Repo
	MayAct  map[int64]bool // by repository
	Unknown int            // the number of repositories for which GitHub did not answer
}

func (c *Console) reposVisibleTo(ctx context.Context, who viewer) (visibleRepos, error) {
	repos, err := c.View.ReposAtWork(ctx)
	if err != nil {
		return visibleRepos{}, err
	}
	granted, errs := make([]rights, len(repos)), make([]error, len(repos))
	var group errgroup.Group
	group.SetLimit(8)
	for i, repo := range repos {
		group.Go(func() error {
			granted[i], errs[i] = c.rightsIn(ctx, who, repo, maxAgeToSee)
			return nil
		})
	}
	_ = group.Wait() // each keeps its error, so that one does not stop the others
	found := visibleRepos{MayAct: map[int64]bool{}}
	for i, repo := range repos {
		switch {
		case errors.Is(errs[i], errRightsUnknown):
			found.Unknown++
		case errs[i] != nil:
			return found, errs[i]
		case granted[i].see:
			found.Repos, found.MayAct[repo.ID] = append(found.Repos, repo), granted[i].act
		}
	}
	if len(found.Repos) == 0 && found.Unknown > 0 {
		return found, errRightsUnknown
	}
	return found, nil
}

// scope returns the repositories that the viewer may see, and the filter that limits a list to them.
func (c *Console) scope(v *visit) (visibleRepos, view.Scope, error) {
	found, err := c.reposVisibleTo(v.Context(), v.viewer)
	if err == nil && len(found.Repos) == 0 && !v.viewer.Operator {
		err = errSignedOut // they were renamed or have lost access, and signing in says which
	}
	scope := view.Scope{All: v.viewer.Operator}
	for _, repo := range found.Repos {
		scope.RepoIDs = append(scope.RepoIDs, repo.ID)
	}
	return found, scope, err
}

// seenItem reads an item that the viewer may see.
func (c *Console) seenItem(v *visit, id int64) (it work.Item, mayAct bool, err error) {
	if it, err = c.DB.Item(v.Context(), id); err != nil {
		return it, false, err
	}
	mayAct, err = c.maySee(v, it.Repo)
	return it, mayAct, err
}

// seenRequest reads the request in the path, for a viewer who may see it.
func (c *Console) seenRequest(v *visit) (db.ApprovalRequest, error) {
	request, err := c.DB.GetApproval(v.Context(), v.id())
	if err == nil {
		_, _, err = c.seenItem(v, request.ItemID)
	}
	return request, err
}

// mayActOn refuses a viewer who is not authorised in an item's repository.
func (c *Console) mayActOn(v *visit, itemID int64) error {
	it, err := c.DB.Item(v.Context(), itemID)
	if err != nil {
		return err
	}
	return c.mayAct(v, it.Repo)
}
