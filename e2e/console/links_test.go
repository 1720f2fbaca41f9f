package console_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

const publicURL = "http://factory.test"

func TestASignedLinkOpensOneRequest(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.Approval.Links, w.Config.Console.PublicURL, w.Config.Implement.Enabled = true, publicURL, false
	d := w.Serve()
	ask := func(title string) (view.Approval, string) {
		request := d.AwaitDraft(w.Label(title, "").Number, 1).Approvals[0]
		message := w.AwaitMessage(title, "waiting", publicURL+"/decide/")
		return request, regexp.MustCompile(`/decide/\d+/[\w-]+`).FindString(message)
	}
	first, link := ask("First plan")
	second, secondLink := ask("Second plan")
	signature := link[strings.LastIndex(link, "/")+1:]
	w.AwaitMessage("First plan", "claimed", publicURL+itemPath(first.ItemID))

	holder := stranger(t, d.API.URL)
	opened := holder.request(http.MethodGet, link+"?"+approve(first).Encode(), nil)
	opened.Host = "factory.test"
	holder.send(opened).is(http.StatusOK, "First plan", "Approve").lacks("/items/")
	holder.get(link+"/diagrams/0").is(http.StatusOK, "<mxfile")
	rig.Equal(t, "the request after it was opened", statusOf(d, first), work.RequestPending)
	holder.get("/").is(http.StatusUnauthorized)
	holder.post(fmt.Sprintf("/decide/%d/%s", second.ID, signature), approve(second)).is(http.StatusNotFound, "not valid")
	holder.get(link + "x").is(http.StatusNotFound)

	holder.post(link, approve(first)).is(http.StatusOK, "Approved")
	rig.Equal(t, "the way", rig.Get[view.Approval](d, approvalPath(first)).DecidedVia, "link")
	holder.get(link).is(http.StatusGone, "was approved").lacks("First plan")
	rig.Equal(t, "the log holds the link", strings.Contains(d.Log(), signature), false)

	// Without self_approval a link cannot be used, and the next message offers a way that can.
	d.Stop()
	w.Config.Approval.SelfApproval, w.Config.Approval.OnGitHub = false, true
	d.Start()
	stranger(t, d.API.URL).post(secondLink, approve(second)).is(http.StatusNotFound)
	operator(d).post(approvalPath(second), approve(second)).is(http.StatusConflict, "self_approval")
	third := w.Label("Third plan", "")
	message := w.AwaitMessage("Third plan", "waiting", "/factory approve", third.URL())
	rig.Equal(t, "the message holds a link", strings.Contains(message, "/decide/"), false)
}
