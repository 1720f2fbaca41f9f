package console

import (
	"context"
	"net/http"
	"slices"

	"github.com/atelier-works/factory/internal/patch"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// presentDiff is an item's pull request as it is now, or else its stored work.
func (c *Console) presentDiff(ctx context.Context, it work.Item) (diff, error) {
	changes, err := c.View.PresentChanges(ctx, it)
	return layOut(c.colours, changes, itemPath(it.ID)+"/changes"), err
}

// requestDiff is the commit that a request asks about. Its links lie under the request's page, so a signed link reaches them.
func (c *Console) requestDiff(v *visit) (diff, error) {
	changes, err := c.View.RequestChanges(v.Context(), v.id())
	return layOut(c.colours, changes, approvalPath(v)), err
}

// changeSource reads the changes that an address names, if the viewer may see them. The diff is
// not laid out yet, and back is the page that shows all of it.
type changeSource func(*visit) (d diff, back string, err error)

func (c *Console) itemChanges(v *visit) (diff, string, error) {
	it, _, err := c.seenItem(v, v.id())
	if err != nil {
		return diff{}, "", err
	}
	changes, err := c.View.PresentChanges(v.Context(), it)
	return diff{Changes: changes, Path: itemPath(it.ID) + "/changes"}, itemPath(it.ID), err
}

func (c *Console) requestChanges(v *visit) (diff, string, error) {
	if _, err := c.seenRequest(v); err != nil {
		return diff{}, "", err
	}
	changes, err := c.View.RequestChanges(v.Context(), v.id())
	return diff{Changes: changes, Path: approvalPath(v)}, approvalPath(v), err
}

type filePage struct {
	diffFile
	SHA, Back string
	From      int
}

var errNoDiff = &problem{http.StatusServiceUnavailable, "The pull request's diff is not at hand. Try again in a moment, or read it on GitHub."}

func patchMissing(changes view.Changes) bool { return changes.Gap != "" && changes.Patch == "" }

// filePage shows one file of a diff, a pageful at a time.
func (c *Console) filePage(source changeSource) handler {
	return func(v *visit) error {
		d, back, err := source(v)
		if err != nil {
			return err
		}
		if patchMissing(d.Changes) {
			return errNoDiff
		}
		files := patch.Files(d.Patch)
		at := slices.IndexFunc(files, func(file patch.File) bool { return file.Path == v.Form.Get("path") })
		if at < 0 {
			return &problem{http.StatusNotFound, "The change has no such file, or no longer has. Go back and reload the page."}
		}
		page := filePage{diffFile: d.fileOf(files[at]), SHA: d.SHA, Back: back, From: int(number(v.Form.Get("from")))}
		page.show(c.colours, page.From, new(pageRoom))
		return show(c, v, "file", page.Name(), page)
	}
}

func (c *Console) downloadPatch(source changeSource) handler {
	return func(v *visit) error {
		d, _, err := source(v)
		switch {
		case err != nil:
			return err
		case patchMissing(d.Changes):
			return errNoDiff
		case d.SHA == "":
			return errNotFound
		}
		return v.download(shortSHA(d.SHA)+".patch", []byte(d.Patch))
	}
}
