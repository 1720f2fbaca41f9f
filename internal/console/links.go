package console

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"time"

	"github.com/atelier-works/factory/internal/db"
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
		return &problem{http.StatusGone, whyLinkEnded(request.Status)}
	}
	v.viewer = viewer{Name: "the holder of a link", ByLink: true}
	return nil
}

func whyLinkEnded(status work.RequestStatus) string {
	switch status {
	case work.RequestApproved, work.RequestRejected, work.RequestCancelled:
		return fmt.Sprintf("This request was %s, so there is nothing more to do here.", status)
	default:
		return "This request has expired. Retrying its item asks again."
	}
}
