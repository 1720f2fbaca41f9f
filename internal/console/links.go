package console

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

// linksOn is false without self_approval, since a link cannot say who used it.
func (c *Console) linksOn() bool {
	approval := c.Config().Approval
	return approval.Links && approval.SelfApproval
}

// signature binds a link to one request as it was asked. The deadline is part
// of it, so a request that is opened again gets a new link.
func (c *Console) signature(request db.ApprovalRequest) string {
	mac := hmac.New(sha256.New, []byte(c.APIToken.Reveal()))
	fmt.Fprintf(mac, "factory approval link\n%d\n%s\n%d", request.ID, request.Digest, request.ExpiresAt.UnixMicro())
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:24])
}

// holdsLink admits the holder of a signed link to its request, while that is pending.
func (c *Console) holdsLink(v *visit) error {
	request, err := c.DB.GetApproval(v.Context(), v.id())
	if err != nil && !db.Missing(err) {
		return err
	}
	if err != nil || !c.linksOn() || !hmac.Equal([]byte(v.PathValue("signature")), []byte(c.signature(request))) {
		return &problem{http.StatusNotFound, "This link is not valid. Use the one in the newest message, or sign in."}
	}
	if request.Status != work.RequestPending || time.Now().After(request.ExpiresAt) {
		return &problem{http.StatusGone, linkSpent(request.Status)}
	}
	v.viewer = viewer{Name: "the holder of a link", ByLink: true}
	return nil
}

func linkSpent(status work.RequestStatus) string {
	switch status {
	case work.RequestApproved, work.RequestRejected, work.RequestCancelled:
		return fmt.Sprintf("This request was %s, so there is nothing more to do here.", status)
	default:
		return "This request has expired. Retrying its item asks again."
	}
}

// Direct gives a message the ways to act that its reader can reach.
func (c *Console) Direct(ctx context.Context, message notify.Message) (notify.Message, error) {
	public := c.publicURL().String()
	if message.ApprovalID == 0 {
		// News of a pull request keeps leading to it.
		if public != "" && message.ItemID != 0 && !strings.Contains(message.URL, "/pull/") {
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
	cfg, issueURL := c.Config(), message.URL
	it, err := c.DB.Item(ctx, request.ItemID)
	if err != nil {
		return message, err
	}
	// An audit belongs to no repository, so only an operator sees it, and anyone who does may decide.
	audit := it.Kind == work.Audit
	operatorMay := cfg.Approval.SelfApproval || audit
	var ways []string
	switch {
	case c.linksOn():
		message.URL = fmt.Sprintf("%s/decide/%d/%s", c.baseURL(), request.ID, c.signature(request))
		ways = append(ways, "Read and decide"+onlyOnHost(public)+": "+message.URL)
	case public != "" && (operatorMay || c.gitHubSignIn()):
		message.URL = fmt.Sprintf("%s/approvals/%d", public, request.ID)
		ways = append(ways, "Read and decide in the Console: "+message.URL)
	}
	if cfg.Approval.OnGitHub && request.Kind == work.RequirementsRequest {
		ways = append(ways, "Answer `/factory approve` or `/factory reject REASON` on "+issueURL)
	}
	switch {
	case !operatorMay && len(ways) == 0 && !c.gitHubSignIn():
		ways = append(ways, "With `approval.self_approval` off, deciding this takes signing in with GitHub. Set `console.oauth_client_id`.")
	case !operatorMay && len(ways) == 0:
		ways = append(ways, fmt.Sprintf("Sign in with GitHub and decide%s: %s/approvals/%d", onlyOnHost(public), c.baseURL(), request.ID))
	case operatorMay && (len(ways) == 0 || !c.linksOn() && (audit || !c.gitHubSignIn())):
		ways = append(ways, fmt.Sprintf("On factory's host, `factory open` signs you in to the Console. Or run `factory show %d`, "+
			"then `factory approve %d` or `factory reject %[2]d --reason TEXT`.", request.ItemID, request.ID))
	}
	message.Next = strings.Join(ways, "\n")
	return message, nil
}

func onlyOnHost(publicURL string) string {
	if publicURL == "" {
		return ", in a browser on factory's host"
	}
	return ""
}
