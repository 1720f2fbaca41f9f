package github

import (
	"fmt"
	"testing"
	"time"

	sim "github.com/atelier-works/factory/internal/sim/github"
)

func TestIssue(t *testing.T) {
	w := newWorld(t)
	issue := w.repo.OpenIssue(w.maintainer, "Title", "", "bug")
	got := must(w.client.Issue(t.Context(), issue.Number))(t)
	created := issue.Events()[0].Created
	equal(t, "created", got.CreatedAt.Unix(), created.Unix())
	equal(t, "issue", got, Issue{
		Number: issue.Number, Title: "Title", Author: User{ID: w.maintainer.ID, Login: "maintainer"}, Open: true,
		Labels: []string{"bug"}, URL: issue.URL(), CreatedAt: got.CreatedAt, UpdatedAt: got.UpdatedAt,
	})
	equal(t, "assigned", must(w.client.Assign(t.Context(), issue.Number, "machine"))(t), true)
	equal(t, "an outsider assigned", must(w.client.Assign(t.Context(), issue.Number, w.AddUser("outsider").Login))(t), false)
}

func TestCreateAndFindAnIssue(t *testing.T) {
	w := newWorld(t)
	old := w.repo.OpenIssue(w.account, "Old", "")
	w.Advance(time.Hour)
	created := must(w.client.CreateIssue(t.Context(), NewIssue{Title: "New", Body: "Text"}))(t)
	old.Comment(w.maintainer, "Updated, but not created, since")
	w.repo.OpenIssue(w.maintainer, "Someone else's", "")
	equal(t, "found", must(w.client.issuesBy(t.Context(), "machine", created.CreatedAt))(t), []Issue{created})
}

func TestRemoveLabelRemovesThatLabelAlone(t *testing.T) {
	w := newWorld(t)
	awkward := []string{"c#", "a/b", "why?", "100%", "factory:fix", "needs 設計"}
	issue := w.repo.OpenIssue(w.maintainer, "Title", "", append([]string{"c"}, awkward...)...)
	for _, name := range awkward {
		noError(t, w.client.RemoveLabel(t.Context(), issue.Number, name))
		wantIs(t, w.client.RemoveLabel(t.Context(), issue.Number, name), ErrLabelAbsent)
	}
	for _, name := range []string{"", ".", ".."} {
		wantType[*InvalidError](t, w.client.RemoveLabel(t.Context(), issue.Number, name))
	}
	equal(t, "labels", issue.State().Labels, []string{"c"})
	wantIs(t, w.client.RemoveLabel(t.Context(), 99, "c"), ErrNotFound)
}

func TestCreateLabel(t *testing.T) {
	w := newWorld(t)
	label := Label{Name: "factory", Color: "5319e7", Description: "Starts work"}
	noError(t, w.client.CreateLabel(t.Context(), label))
	wantIs(t, w.client.CreateLabel(t.Context(), Label{Name: "Factory"}), ErrLabelExists)
	equal(t, "labels", must(w.client.Labels(t.Context()))(t), []Label{label})
}

func TestLabelEvents(t *testing.T) {
	w := newWorld(t)
	bot, leaver := w.AddBot("triage"), w.AddUser("leaver")
	issue := w.repo.OpenIssue(w.maintainer, "Title", "")
	for range pageSize / 2 {
		issue.Close(w.maintainer)
		issue.Reopen(w.maintainer)
	}
	issue.Label(bot, "factory")
	issue.Unlabel(leaver, "factory")
	leaver.Delete()
	events := must(w.client.LabelEvents(t.Context(), issue.Number))(t)
	equal(t, "events", convert(events, func(e LabelEvent) LabelEvent { e.At = time.Time{}; return e }), []LabelEvent{
		{ID: issue.Events()[pageSize].ID, Label: "factory", Added: true, Actor: User{ID: bot.ID, Login: "triage[bot]", Bot: true}},
		{ID: issue.Events()[pageSize+1].ID, Label: "factory"},
	})
}

func TestEdits(t *testing.T) {
	w := newWorld(t)
	bot, leaver := w.AddBot("tidy"), w.AddUser("leaver")
	issues := []*sim.Issue{w.repo.OpenIssue(w.maintainer, "Title", "Text"), w.openPull().Issue}
	for _, issue := range issues {
		equal(t, "untouched", must(w.client.Edits(t.Context(), issue.Number))(t), nil)
		w.Advance(time.Minute)
		issue.Edit(bot, "Tidied")
		w.Advance(time.Minute)
		for n := range pageSize {
			issue.Retitle(w.maintainer, fmt.Sprint("Title ", n))
		}
		issue.Retitle(leaver, "Last")
	}
	leaver.Delete()
	for _, issue := range issues {
		edits := must(w.client.Edits(t.Context(), issue.Number))(t)
		if len(edits) < pageSize+2 {
			t.Fatalf("only %d edits", len(edits))
		}
		edits = convert(edits[len(edits)-pageSize-2:], func(e Edit) Edit { e.At = time.Time{}; return e })
		equal(t, "edits", []Edit{edits[0], edits[1], edits[pageSize+1]}, []Edit{
			{Editor: User{ID: bot.ID, Login: "tidy[bot]", Bot: true}},
			{Title: true, Editor: User{ID: w.maintainer.ID, Login: "maintainer"}},
			{Title: true},
		})
	}
}

func TestPartialGraphQLDataIsAnError(t *testing.T) {
	w := newWorld(t)
	data := fmt.Sprintf(`{"repository": {"databaseId": %d, "issueOrPullRequest": {"__typename": "Issue"}}}`, w.repo.ID)
	w.Once(sim.RouteGraphQL, sim.Fault{Status: 200, Body: `{"data": ` + data + `, "errors": [{"message": "Something broke"}]}`})
	wantType[*UnavailableError](t, errorOf(w.client.Edits(t.Context(), 1)))
}

func TestComments(t *testing.T) {
	w := newWorld(t)
	issue := w.repo.OpenIssue(w.maintainer, "Title", "")
	for range pageSize {
		issue.Comment(w.maintainer, "Old")
	}
	list := func(since time.Time) []Comment { return must(w.client.Comments(t.Context(), issue.Number, since))(t) }
	equal(t, "one full page", len(list(time.Time{})), pageSize)

	// The cached first page stays valid, and knows of no second one.
	w.Advance(time.Minute)
	created := must(w.client.CreateComment(t.Context(), issue.Number, "New"))(t)
	equal(t, "author", created.Author.ID, w.account.ID)
	equal(t, "two pages", list(time.Time{})[pageSize:], []Comment{created})
	equal(t, "since", list(created.CreatedAt.Add(time.Millisecond)), []Comment{created})

	w.failNth(2, sim.Fault{Status: 502})
	partial, err := w.client.Comments(t.Context(), issue.Number, time.Time{})
	wantType[*UnavailableError](t, err)
	equal(t, "partial result", partial, nil)

	noError(t, w.client.DeleteComment(t.Context(), created.ID))
	wantIs(t, w.client.DeleteComment(t.Context(), created.ID), ErrNotFound)
}
