package console

import (
	"context"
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

// How long GitHub's word on a person is trusted.
const (
	forSeeing = 5 * time.Minute
	forActing = 10 * time.Second
)

// rights is what one person may do in one repository.
type rights struct {
	see, act bool
	asOf     time.Time
}

type rightsKey struct {
	login  string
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
	key := rightsKey{who.Login, repo.ID}
	if known, ok := c.rights.Get(key); ok && time.Since(known.asOf) < maxAge {
		return known, nil
	}
	fresh, err := c.askGitHub(ctx, c.Hub.Repo(repo.ID, repo.Name), who.Login)
	if github.Denied(err) {
		fresh, err = rights{}, nil // factory itself has lost the repository
	}
	if err != nil {
		return rights{}, &problem{http.StatusServiceUnavailable, "GitHub could not be asked what you may see. Try again in a moment."}
	}
	fresh.asOf = time.Now()
	c.rights.Add(key, fresh)
	return fresh, nil
}

func (c *Console) askGitHub(ctx context.Context, repo *github.Client, login string) (rights, error) {
	authorised, err := access.In(repo, c.Config()).Authorised(ctx, github.User{Login: login})
	if err != nil || authorised {
		return rights{see: authorised, act: authorised}, err
	}
	permission, err := repo.Permission(ctx, login)
	if err != nil || permission.Write || !permission.Read {
		return rights{see: permission.Write}, err
	}
	// Everyone on GitHub can read a public repository, but its transcripts and costs are not public.
	info, err := repo.Info(ctx)
	return rights{see: info.Private}, err
}

// maySee refuses a viewer who may not see a repository, and tells whether they may also act in it.
func (c *Console) maySee(v *visit, repo work.Repo) (mayAct bool, err error) {
	granted, err := c.rightsIn(v.Context(), v.viewer, repo, forSeeing)
	if err == nil && !granted.see {
		err = errNotFound
	}
	return granted.act, err
}

// mayAct refuses a viewer who is not authorised in a repository.
func (c *Console) mayAct(v *visit, repo work.Repo) error {
	granted, err := c.rightsIn(v.Context(), v.viewer, repo, forActing)
	switch {
	case err != nil || granted.act:
		return err
	case !granted.see:
		return errNotFound
	}
	return &problem{http.StatusForbidden, "That takes write access to " + repo.Name + ", and a place in `allowed_users` if that is set."}
}

// visibleRepos lists the repositories that a person may see.
func (c *Console) visibleRepos(ctx context.Context, who viewer) ([]work.Repo, error) {
	repos, err := c.View.ReposAtWork(ctx)
	if err != nil || who.Operator {
		return repos, err
	}
	granted := make([]rights, len(repos))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for i, repo := range repos {
		group.Go(func() (err error) {
			granted[i], err = c.rightsIn(ctx, who, repo, forSeeing)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var visible []work.Repo
	for i, repo := range repos {
		if granted[i].see {
			visible = append(visible, repo)
		}
	}
	return visible, nil
}

// scope is visibleRepos, with the same as a limit for lists.
func (c *Console) scope(v *visit) ([]work.Repo, view.Scope, error) {
	repos, err := c.visibleRepos(v.Context(), v.viewer)
	scope := view.Scope{All: v.viewer.Operator}
	for _, repo := range repos {
		scope.RepoIDs = append(scope.RepoIDs, repo.ID)
	}
	return repos, scope, err
}

// seenItem reads an item that the viewer may see.
func (c *Console) seenItem(v *visit, id int64) (it work.Item, mayAct bool, err error) {
	if it, err = c.DB.Item(v.Context(), id); err != nil {
		return it, false, err
	}
	mayAct, err = c.maySee(v, it.Repo)
	return it, mayAct, err
}

// mayActOn refuses a viewer who is not authorised in an item's repository.
func (c *Console) mayActOn(v *visit, itemID int64) error {
	it, err := c.DB.Item(v.Context(), itemID)
	if err != nil {
		return err
	}
	return c.mayAct(v, it.Repo)
}

// requestToDecide reads the request in the path, for a viewer who may decide it.
func (c *Console) requestToDecide(v *visit) (db.ApprovalRequest, error) {
	request, err := c.DB.GetApproval(v.Context(), v.id())
	if err != nil {
		return request, err
	}
	return request, c.mayActOn(v, request.ItemID)
}
