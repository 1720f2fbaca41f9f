package doctor

import (
	"context"
	"io"
	"path/filepath"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/workspace"
)

// Caches are the directories of mirrors and trees, of workspaces, and of packages.
type Caches struct {
	Git, Spaces, Packages string
	// Loan is closed to give the daemon's own back.
	Loan io.Closer
}

func scratchCaches(scratch string) Caches {
	return Caches{Git: filepath.Join(scratch, "git"), Spaces: filepath.Join(scratch, "workspaces"), Packages: filepath.Join(scratch, "cache")}
}

// scratchSpaces can fetch and read repositories, in a temporary directory that the caller must remove.
func (d *Doctor) scratchSpaces(hub *github.Hub) (spaces *workspace.Spaces, remove func(), err error) {
	scratch, err := makeScratch()
	if err != nil {
		return nil, nil, err
	}
	caches := scratchCaches(scratch)
	spaces = d.spacesIn(scratch, caches)
	spaces.Hub = hub
	if spaces.Git, err = gitwt.NewStore(caches.Git); err != nil {
		removeScratch(scratch)
		return nil, nil, err
	}
	return spaces, func() { removeScratch(scratch) }, nil
}

// keep leaves a tree on which setup has just run for the daemon's first item, and says whether it could.
func (e *exam) keep(ctx context.Context, space *workspace.Space) Verdict {
	const notKept = "the tree is not kept, since "
	if e.notLent != nil {
		return ok(notKept + e.notLent.Error() + "; the daemon prepares its own")
	}
	switch kept, err := space.KeepAsPrepared(ctx); {
	case err != nil:
		return warning(notKept+"it could not be copied: "+err.Error(), "make room in "+e.StateDir+"; the daemon prepares its own")
	case !kept:
		return ok(notKept + "setup wrote its path into it, and a copy would not work")
	}
	return ok("the tree is kept in " + e.StateDir + ", so the first item need not run setup")
}
