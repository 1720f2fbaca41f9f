package console

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"

	"github.com/atelier-works/factory/internal/claim"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/work"
)

type newPage struct {
	Repos []work.Repo
	// Key makes one issue of a form that is sent twice.
	Key          string
	MaySkipDraft bool
	Workflows    []config.Offer // a repository's own can be typed
}

func (c *Console) newPage(v *visit) error {
	found, _, err := c.scope(v)
	if err != nil {
		return err
	}
	// A form that comes back with an error keeps its key, so that sending it again cannot make a second issue.
	page := newPage{Key: cmp.Or(v.field("key"), rand.Text()), MaySkipDraft: c.Config().Approval.SelfApproval}
	page.Workflows = c.Config().Offers(c.Config().ForRepo("", config.RepoSettings{}))
	page.Repos = slices.DeleteFunc(found.Repos, func(repo work.Repo) bool { return !found.MayAct[repo.ID] })
	return show(c, v, "new", "New issue", page)
}

func (c *Console) submit(v *visit) (string, error) {
	repo, err := c.FindRepo(v.Context(), v.field("repo"))
	if err == nil {
		err = c.mayAct(v, repo)
	}
	// One answer for both, so that it does not tell which repositories are served.
	if _, unserved := errors.AsType[*work.Refusal](err); !v.viewer.Operator && (unserved || errors.Is(err, errNotFound)) {
		err = invalid("That is no repository of yours that factory serves.")
	}
	if err != nil {
		return "", err
	}
	receipt, err := c.Claims.Submit(v.Context(), c.Config(), claim.Submission{
		Key: cmp.Or(v.field("key"), rand.Text()), Repo: repo, Title: v.field("title"), Body: v.field("body"), Direct: v.field("direct") != "",
		Workflow: v.field("workflow"), By: v.viewer.Name,
	})
	if refusal, ok := errors.AsType[*work.Refusal](err); ok && refusal.Code == "key_reused" {
		v.PostForm.Del("key") // the text was changed, so it is another issue
		err = &problem{http.StatusConflict, "This form was sent before with another text, so look under Items first. Sending it again makes a second issue."}
	}
	if err == nil && receipt.ItemID == 0 {
		clear(v.PostForm) // so that the form does not invite a second issue
		err = &problem{http.StatusAccepted, "GitHub has not taken the issue yet. factory keeps trying, and it will appear under Items."}
	}
	return itemPath(receipt.ItemID), err
}
