package console

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

// AddActions gives a message the ways to act that its reader can reach.
func (c *Console) AddActions(ctx context.Context, message notify.Message) (notify.Message, error) {
	if message.ApprovalID == 0 {
		// News of a pull request keeps leading to it.
		if public := c.publicURL().String(); public != "" && message.ItemID != 0 && !strings.Contains(message.URL, "/pull/") {
			message.URL = public + itemPath(message.ItemID)
		}
		return message, nil
	}
	request, err := c.DB.GetApproval(ctx, message.ApprovalID)
	if db.Missing(err) {
		return message, nil
	}
	if err != nil {
		return message, err
	}
	it, err := c.DB.Item(ctx, request.ItemID)
	if err != nil {
		return message, err
	}
	page, ways := c.waysToDecide(request, it)
	message.URL, message.Next = cmp.Or(page, message.URL), strings.Join(ways, "\n")
	return message, nil
}

// waysToDecide words each way that the config leaves open. page is set if one of them is a page that the reader can open.
func (c *Console) waysToDecide(request db.ApprovalRequest, it work.Item) (page string, ways []string) {
	cfg, public := c.Config(), c.publicURL().String()
	// An audit belongs to no repository, so only an operator sees it, and anyone who does may decide.
	audit := it.Kind == work.Audit
	operatorMay := cfg.Approval.SelfApproval || audit
	switch {
	case c.linksOn():
		page = fmt.Sprintf("%s/decide/%d/%s", c.baseURL(), request.ID, c.signature(request))
		ways = append(ways, "Read and decide"+whereItOpens(public)+": "+page)
	case public != "" && (operatorMay || c.gitHubSignIn()):
		page = fmt.Sprintf("%s/approvals/%d", public, request.ID)
		ways = append(ways, "Read and decide in the Console: "+page)
	}
	if cfg.Approval.OnGitHub && request.Kind == work.RequirementsRequest {
		ways = append(ways, "Answer `/factory approve` or `/factory reject REASON` on "+it.URL)
	}
	switch {
	case !operatorMay && len(ways) == 0 && !c.gitHubSignIn():
		ways = append(ways, "With `approval.self_approval` off, deciding this takes signing in with GitHub. Set `console.oauth_client_id`.")
	case !operatorMay && len(ways) == 0:
		ways = append(ways, fmt.Sprintf("Sign in with GitHub and decide%s: %s/approvals/%d", whereItOpens(public), c.baseURL(), request.ID))
	case operatorMay && (len(ways) == 0 || !c.linksOn() && (audit || !c.gitHubSignIn())):
		ways = append(ways, fmt.Sprintf("On factory's host, `factory open` signs you in to the Console. Or run `factory show %d`, "+
			"then `factory approve %d` or `factory reject %[2]d --reason TEXT`.", request.ItemID, request.ID))
	}
	return page, ways
}

func whereItOpens(publicURL string) string {
	if publicURL == "" {
		return ", in a browser on factory's host"
	}
	return ""
}
