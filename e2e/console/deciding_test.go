package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func reject(request view.Approval, reason string) url.Values {
	return url.Values{"decision": {"rejected"}, "digest": {request.Digest}, "note": {reason}}
}

func TestASecondApproverIsToldAndKeepsTheirNote(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	request := d.AwaitDraft(w.Label("Greet", "Please.").Number, 1).Approvals[0]
	d.Run("approve", fmt.Sprint(request.ID), "--note", "Be brief")
	me, form := operator(d), approve(request)
	me.post(approvalPath(request), form).is(http.StatusOK)
	form.Set("note", "Mind the comma")
	me.post(approvalPath(request), form).is(http.StatusConflict, "already approved", "was not taken", "readonly>Mind the comma<")
	rig.Contains(t, "the command", d.Try("approve", fmt.Sprint(request.ID), "--note", "Mind the comma").Stderr, "was not taken")
}

func TestRejectingSaysWhatFollowsAndDraftsTheIssueAsItIsNow(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.MaxAttempts = 1
	d := w.Serve()
	me := operator(d)
	draftOfCycle := func(issue *github.Issue, cycle int) view.Approval {
		return d.AwaitCycle(work.Issue, issue.Number, cycle, work.AwaitingApproval).Approvals[0]
	}

	own := w.Label("Greet", "Say hello.")
	request := draftOfCycle(own, 1)
	me.get(approvalPath(request)).is(http.StatusOK, "the last attempt", "stops the item").lacks("asks for another draft")
	own.Edit(w.Maintainer, "Say goodbye.")
	d.Run("reject", fmt.Sprint(request.ID), "--reason", "I rewrote the issue")
	request = draftOfCycle(own, 2)
	rig.Contains(t, "the draft of the demo's agent", request.Draft.Markdown, "I rewrote the issue")
	me.post(approvalPath(request), approve(request)).is(http.StatusOK, "cycle 2")

	// An outsider's edit is drafted only for someone who has seen it.
	theirs := w.Repo.OpenIssue(w.Outsider, "Wave", "Wave once.")
	theirs.Label(w.Maintainer, w.Config.TriggerLabel)
	request = draftOfCycle(theirs, 1)
	theirs.Edit(w.Outsider, "Wave twice.")
	form := reject(request, "Follow the new text")
	shown := me.post(approvalPath(request), form).is(http.StatusConflict, "Wave twice.", "as it now reads", "Follow the new text")
	form.Set("edit", shown.hidden("edit"))
	me.post(approvalPath(request), form).is(http.StatusOK, "cycle 2", "Follow the new text")
	me.get(approvalPath(draftOfCycle(theirs, 2))).is(http.StatusOK, "Wave twice.").lacks("Wave once.")
}
