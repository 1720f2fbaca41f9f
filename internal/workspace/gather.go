package workspace

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/inspect"
	"github.com/atelier-works/factory/internal/work"
)

const (
	maxSubmodules   = 200
	maxNesting      = 5
	maxOmissions    = 10
	submoduleAbsent = "submodule_left_out"
	lfsUnnamed      = "lfs_left_out"
	lfsAbsent       = "lfs_not_fetched"
)

// gatherer fetches what one commit points to outside itself.
type gatherer struct {
	*Spaces
	plan       Plan
	submodules int
	largeBytes int64
	leftOut    []work.Reason
}

// holder is a repository at a place in the tree: the item's own, or a submodule.
type holder struct {
	mirror  *gitwt.Mirror
	address string
	dir     string
	depth   int
	sha     string
	trusted string // the commit whose .gitmodules counts
	remote  func(context.Context) (gitwt.Remote, error)
}

// LeftOut says which submodules and LFS files a tree of the plan's base would lack.
func (s *Spaces) LeftOut(ctx context.Context, plan Plan) ([]work.Reason, error) {
	if err := s.Ensure(ctx, plan.Item, plan.Base); err != nil {
		return nil, err
	}
	_, leftOut, err := s.gather(ctx, plan, plan.Base)
	return leftOut, err
}

// gather fetches the submodules and LFS files of a commit or tree. What cannot be had
// is no error, unless GitHub is only out of reach for now.
func (s *Spaces) gather(ctx context.Context, plan Plan, sha string) (gitwt.Filling, []work.Reason, error) {
	g, repo := &gatherer{Spaces: s, plan: plan}, plan.Item.Repo
	filling, err := g.fill(ctx, holder{
		mirror: s.Git.Mirror(repo.ID), address: s.addressOf(repo.Name), sha: sha, trusted: plan.Source.DefaultSHA,
		remote: func(ctx context.Context) (gitwt.Remote, error) { return s.Remote(ctx, repo) },
	})
	if more := len(g.leftOut) - maxOmissions; more > 0 {
		g.leftOut = append(g.leftOut[:maxOmissions], work.Reason{Code: submoduleAbsent, Message: fmt.Sprintf("%d more were left out.", more)})
	}
	return filling, g.leftOut, err
}

func (g *gatherer) fill(ctx context.Context, h holder) (filling gitwt.Filling, err error) {
	links, pointers, err := h.mirror.References(ctx, h.sha)
	if err != nil {
		return filling, err
	}
	if filling.Large, err = g.fetchLarge(ctx, h, pointers); err != nil || len(links) == 0 {
		return filling, err
	}
	if err := g.Ensure(ctx, g.plan.Item, g.plan.Source.DefaultSHA); err != nil {
		return filling, err
	}
	modules, err := h.mirror.Modules(ctx, h.trusted)
	if err != nil {
		return filling, err
	}
	for _, link := range links {
		sub, err := g.fetchSubmodule(ctx, h, gitwt.Submodule{Gitlink: link, Module: modules[link.Path]})
		if why, ok := errors.AsType[*omission](err); ok {
			g.leftOut = append(g.leftOut, work.Reason{
				Code: submoduleAbsent, Next: why.remedy,
				Message: fmt.Sprintf("The submodule %s is empty, because %s.", work.Code(path.Join(h.dir, link.Path)), why.cause),
			})
			continue
		} else if err != nil {
			return filling, err
		}
		filling.Submodules = append(filling.Submodules, sub)
	}
	return filling, nil
}

func (g *gatherer) fetchSubmodule(ctx context.Context, parent holder, sub gitwt.Submodule) (_ gitwt.Submodule, err error) {
	if g.submodules++; g.submodules > maxSubmodules || parent.depth >= maxNesting {
		return sub, &omission{cause: fmt.Sprintf("factory fetches at most %d submodules, %d deep", maxSubmodules, maxNesting)}
	}
	from, err := g.locate(parent.address, sub.URL)
	if err != nil {
		return sub, err
	}
	sub.URL = from.url.String()
	remote := func(ctx context.Context) (gitwt.Remote, error) { return g.remoteAt(ctx, from) }
	sub.Mirror = g.Git.Submodule(g.plan.Item.Repo.ID, sub.URL, from.private)
	if has, err := sub.Mirror.Has(ctx, sub.SHA); err != nil || !has {
		fetch := func() error {
			defer g.trimmed.Store(false)
			way, err := remote(ctx)
			if err != nil {
				return err
			}
			return sub.Mirror.FetchCommit(ctx, way, sub.SHA)
		}
		if from.repo != "" {
			err = fetch()
		} else {
			err = g.unlessRecentlyHung(sub.URL, fetch)
		}
		if err != nil {
			return sub, g.explain(ctx, from, err)
		}
	}
	inner := holder{mirror: sub.Mirror, address: sub.URL, dir: path.Join(parent.dir, sub.Path), depth: parent.depth + 1, sha: sub.SHA, trusted: sub.SHA}
	if from.repo != "" {
		inner.remote = remote
	}
	sub.Filling, err = g.fill(ctx, inner)
	return sub, err
}

// fetchLarge returns the LFS files that the settings name and that could be fetched.
func (g *gatherer) fetchLarge(ctx context.Context, h holder, pointers []gitwt.Pointer) (held []gitwt.Pointer, err error) {
	leaveOut := func(pointers []gitwt.Pointer, code, why, remedy string) {
		var paths []string
		for _, p := range pointers {
			paths = append(paths, path.Join(h.dir, p.Path))
		}
		if len(paths) > 0 {
			g.leftOut = append(g.leftOut, work.Reason{
				Code: code, Message: fmt.Sprintf("These Git LFS files are only pointers, because %s: %s.", why, work.NamesOf(paths)), Next: remedy,
			})
		}
	}
	var unnamed, tooLarge, wanted []gitwt.Pointer
	for _, p := range pointers {
		switch {
		case !inspect.Matches(g.plan.Source.Settings.LFS, path.Join(h.dir, p.Path)):
			unnamed = append(unnamed, p)
		case g.largeBytes+p.Size > int64(g.Config().Sandbox.CacheSize):
			tooLarge = append(tooLarge, p)
		default:
			wanted, g.largeBytes = append(wanted, p), g.largeBytes+p.Size
		}
	}
	leaveOut(unnamed, lfsUnnamed, "`lfs` does not name them", "List them there if the checks need them.")
	leaveOut(tooLarge, lfsAbsent, "they exceed `sandbox.cache_size`", "Raise that, or name fewer in `lfs`.")
	if h.remote == nil {
		leaveOut(wanted, lfsAbsent, "factory fetches them only from GitHub", "")
		return nil, nil
	}
	if missing := h.mirror.LacksLFS(wanted); len(missing) > 0 {
		defer g.trimmed.Store(false)
		var remote gitwt.Remote
		if remote, err = h.remote(ctx); err == nil {
			err = h.mirror.FetchLFS(ctx, remote, missing)
		}
	}
	if isHostsFault(ctx, err) || isGitHubOutage(err) {
		return nil, err
	}
	missing, absent := h.mirror.LacksLFS(wanted), map[gitwt.Pointer]bool{}
	leaveOut(missing, lfsAbsent, "GitHub did not hand them out", "See whether `git lfs pull` gets them from there, and whether the LFS quota is spent.")
	for _, p := range missing {
		absent[p] = true
	}
	return slices.DeleteFunc(wanted, func(p gitwt.Pointer) bool { return absent[p] }), nil
}

// isHostsFault reports whether an error of a fetch lies with this host, and so says nothing of what was fetched.
func isHostsFault(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || work.ShortageIn(err) != nil)
}

// isGitHubOutage reports whether an error from GitHub is one that all work waits out.
func isGitHubOutage(err error) bool {
	_, limited := errors.AsType[*github.RateLimitError](err)
	return limited || github.Unavailable(err) || errors.Is(err, gitwt.ErrUnavailable) || errors.Is(err, github.ErrTokenRefused)
}

// Incomplete reports whether a tree lacks something that its checks may need.
// LFS files that the settings do not name are left out by the repository's own choice.
func Incomplete(leftOut []work.Reason) bool {
	return slices.ContainsFunc(leftOut, func(reason work.Reason) bool { return reason.Code != lfsUnnamed })
}

// unlessRecentlyHung keeps another server that hangs from holding up every tree: after a
// failure it is left alone for ten times as long as the failure took.
func (s *Spaces) unlessRecentlyHung(address string, fetch func() error) error {
	s.mu.Lock()
	until := s.hung[address]
	s.mu.Unlock()
	began := time.Now()
	if began.Before(until) {
		return gitwt.ErrUnavailable
	}
	err := fetch()
	if took := time.Since(began); errors.Is(err, gitwt.ErrUnavailable) && took > time.Second {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.hung == nil {
			s.hung = map[string]time.Time{}
		}
		s.hung[address] = time.Now().Add(10 * took)
	}
	return err
}
