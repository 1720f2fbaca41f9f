package console_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestEditAnswerApproveAndSteer(t *testing.T) {
	t.Parallel()
	for name, screen := range map[string]struct {
		width      int64
		byKeyboard bool
	}{"on a desktop by keyboard alone": {1280, true}, "on a phone": {375, false}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			editAnswerApproveAndSteer(t, screen.width, screen.byKeyboard)
		})
	}
}

func editAnswerApproveAndSteer(t *testing.T, width int64, byKeyboard bool) {
	t.Helper()
	const text, criterion, added, answer = "Add `hello.txt`.", "hello.txt says <b>hi</b>", "It ends in a newline", "No, French too"
	const wish = "Say hola. " + hostile
	respond := make(chan struct{})
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		if strings.Contains(c.Prompt, wish) {
			return []model.Step{model.Write("hello.txt", "hola\n").Saying("In Spanish, then."), rig.Implements("done", "It greets.")}
		}
		return []model.Step{model.Wait(respond), model.Write("hello.txt", "hi\n"), rig.Implements("done", "It greets.")}
	})})
	d := w.Serve()
	b := signedInBrowser(t, d, width)
	b.byKeyboard = byKeyboard
	issue := w.Label("Greet", "Please.")
	request := d.AwaitDraft(issue.Number, 1).Approvals[0]
	b.open(d.API.URL + approvalPath(request))

	b.write("#answer-0", answer)
	b.press("#editor summary")
	b.rewrite("#edit-markdown", text)
	b.rewrite("#criterion-0", criterion)
	b.write("#more-criteria", added)
	b.see("#editor", "Approve takes the text as you leave it here")

	// A refusal, and the refresh after it, keep every edit.
	issue.Edit(w.Maintainer, "Please, today.")
	b.press("#approve")
	b.see("#problem", "was edited")
	issue.Edit(w.Maintainer, "Please.")
	b.await(`(refresh(), !` + one("#approve") + `.disabled)`)
	b.press("#approve")

	w.AwaitHeldAgent()
	steer := itemPath(request.ItemID) + "/steer"
	operator(d).post(steer, url.Values{"text": {" "}}).is(http.StatusConflict, "what the agent should know")
	stranger(t, d.API.URL).post(steer, url.Values{"text": {"Say nothing."}}).is(http.StatusUnauthorized)
	b.see("#standing", "Implementing")
	b.write("#steer-text", wish)
	b.press("#steer")
	b.see("#steering .undelivered", wish, "No agent has it yet")
	close(respond)
	b.see("#transcript", "delivered at", wish, "In Spanish, then.") // without a reload
	b.await("!" + one("#steering .undelivered"))
	rig.Equal(t, "the message put markup into the page", b.holds(injected), false)

	it := d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "the pushed file", w.PushedFile("hello.txt"), "hola\n")
	rig.Equal(t, "messages", w.Count("steering_messages"), 1)
	by := it.Approvals[0].DecidedBy
	for what, got := range map[string]string{"the prompt": w.Model.Conversations(model.Implement)[0].FirstPrompt, "the post": issue.Comments()[0].Body} {
		rig.Contains(t, what, got, text, "hello.txt says", added, "Is English enough?", answer)
		rig.Lacks(t, what, got, "greeting.txt", "Open questions")
	}
	rig.Contains(t, "the post", issue.Comments()[0].Body, "edited and approved by "+by)
	rig.Contains(t, "the pull request", w.Repo.Pulls()[0].State().Body, added)
	b.see("#timeline", "The draft was edited and approved by "+by)
	b.open(d.API.URL + approvalPath(request))
	b.see("#edits", "What "+by+" changed", rig.Criterion, criterion, answer)
	b.see("#draft", added)
}

func TestEditingWithACommandAndTheAPI(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.Implement.Enabled = false
	d := w.Serve()
	first, second, third := w.Label("Greet", "Please."), w.Label("Wave", "Please."), w.Label("Bow", "Please.")
	request := d.AwaitDraft(first.Number, 1).Approvals[0]
	id := fmt.Sprint(request.ID)
	w.Env["TMPDIR"] = t.TempDir()
	saving := func(script string) rig.Result {
		editor := filepath.Join(t.TempDir(), "editor")
		if err := os.WriteFile(editor, []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
		w.Env["EDITOR"] = "sh " + editor
		return d.Try("approve", id, "--edit")
	}
	rig.Contains(t, "an emptied file", saving(`: > "$1"`).Stderr, "nothing was approved")
	rig.Contains(t, "an editor that fails", saving(`exit 1`).Stderr, "nothing was approved")
	kept := regexp.MustCompile(`kept in (\S+)`).FindStringSubmatch(saving(`echo "All my work" > "$1"`).Stderr)
	rig.Contains(t, "the file that is kept", string(rig.Must(os.ReadFile(kept[1]))), "All my work")
	rig.Equal(t, "the request", statusOf(d, request), work.RequestPending)

	rig.Contains(t, "the reply", saving(`printf '<!-- factory: criterion -->\nIt smiles\n' >> "$1"`).Stdout, "is edited and approved")
	d.Await(first.Number, work.Approved)
	rig.Contains(t, "the post", first.Comments()[0].Body, "It smiles", request.Draft.AcceptanceCriteria[0])
	rig.Contains(t, "factory show", d.Run("show", fmt.Sprint(request.ItemID)), "changed:", ". It smiles")

	path := approvalPath(d.AwaitDraft(second.Number, 1).Approvals[0]) + "/approve"
	send := func(body string) (view.Approval, error) {
		return client.Post[view.Approval](t.Context(), d.API, path, json.RawMessage(body))
	}
	const edit = `{"draft": {"markdown": "Wave twice.", "acceptance_criteria": ["Two waves"]}}`
	for range 2 { // repeating it is harmless
		approved := rig.Must(send(edit))
		rig.Equal(t, "the approved text", approved.EditedDraft.Markdown, "Wave twice.")
		rig.Contains(t, "the edits", approved.Edits, "+1. Two waves", "-1. "+approved.Draft.AcceptanceCriteria[0])
	}
	_, err := send(strings.Replace(edit, "twice", "thrice", 1))
	rig.Contains(t, "another edit", fmt.Sprint(err), "was not taken")

	// What was corrected before a rejection goes into its reason.
	request = d.AwaitDraft(third.Number, 1).Approvals[0]
	form := approve(request)
	form["decision"], form["note"], form["markdown"] = []string{"rejected"}, []string{"Start over"}, []string{"Bow deeply."}
	operator(d).post(approvalPath(request), form).is(http.StatusOK)
	rig.Contains(t, "the reason", rig.Get[view.Approval](d, approvalPath(request)).Note, "Start over", "+Bow deeply.")
}
