package github

import (
	"testing"

	sim "github.com/atelier-works/factory/internal/sim/github"
)

func TestAPullRequestFromOpeningToMerge(t *testing.T) {
	w := newWorld(t)
	ctx := t.Context()
	byHead := func() (Pull, bool) {
		pull, found, err := w.client.PullByHead(ctx, "factory/1")
		noError(t, err)
		return pull, found
	}
	request := NewPull{Title: "Title", Body: "Text", Head: "factory/1", Base: "main", Draft: true}
	w.repo.ForcePush(w.account, "factory/1", "main")
	wantIs(t, errorOf(w.client.CreatePull(ctx, request)), ErrNoCommits)
	_, found := byHead()
	equal(t, "found before it exists", found, false)

	head := w.repo.Commit(w.account, "factory/1", "Add", sim.Files{"a.txt": "a\n"})
	number := must(w.client.CreatePull(ctx, request))(t).Number
	wantIs(t, errorOf(w.client.CreatePull(ctx, request)), ErrPullExists)
	noError(t, w.client.RequestReviewers(ctx, number, []string{"maintainer"}))
	got := must(w.client.Pull(ctx, number))(t)
	equal(t, "pull request", got, Pull{
		Number: number, Title: "Title", Body: "Text", URL: w.repo.Pulls()[0].URL(),
		Author: User{ID: w.account.ID, Login: "machine"}, Open: true, Draft: true,
		HeadRef: "factory/1", HeadSHA: head, BaseRef: "main",
		Mergeable: got.Mergeable, RequestedReviewers: []User{{ID: w.maintainer.ID, Login: "maintainer"}},
		CreatedAt: got.CreatedAt, UpdatedAt: got.UpdatedAt,
	})

	w.repo.Pulls()[0].SetDraft(false)
	merge := w.repo.Pulls()[0].Merge(w.maintainer)
	got, _ = byHead()
	equal(t, "open and merged", []bool{got.Open, got.Merged}, []bool{false, true})
	equal(t, "merge commit", got.MergeCommit, merge)
}

func TestADraftFallsBack(t *testing.T) {
	w := newWorld(t)
	repo := w.AddRepo("acme/plain", sim.RepoOptions{NoDrafts: true})
	repo.Commit(w.account, "topic", "Add", sim.Files{"a.txt": "a\n"})
	pull := must(w.clientOf(repo).CreatePull(t.Context(), NewPull{Title: "Title", Head: "topic", Base: "main", Draft: true}))(t)
	equal(t, "open and draft", []bool{pull.Open, pull.Draft}, []bool{true, false})
}

func TestAForksBranchIsNotOurs(t *testing.T) {
	w := newWorld(t)
	outsider := w.AddUser("outsider")
	fork := w.repo.Fork(outsider)
	fork.Commit(outsider, "factory/1", "Add", sim.Files{"a.txt": "a\n"})
	number := w.repo.OpenPull(outsider, sim.PullOptions{Title: "Title", Head: "factory/1", From: fork}).Number
	pull := must(w.client.Pull(t.Context(), number))(t)
	equal(t, "fork", pull.Fork, true)
	_, found, err := w.client.PullByHead(t.Context(), "factory/1")
	noError(t, err)
	equal(t, "found", found, false)
}

func TestMergeable(t *testing.T) {
	w := newWorld(t)
	pull := w.openPull()
	mergeable := func() Mergeable { return must(w.client.Pull(t.Context(), pull.Number))(t).Mergeable }
	settled := func() Mergeable { mergeable(); return mergeable() }
	w.Once(sim.RouteGetPull, sim.Fault{Status: 200, Body: `{"number": 1, "mergeable": null}`})
	equal(t, "while computing", mergeable(), MergeUnknown)
	equal(t, "clean", settled(), MergeClean)
	w.repo.Commit(w.maintainer, "main", "Clash", sim.Files{"list.txt": "other\n"})
	equal(t, "after a clash", settled(), MergeConflicting)
}

func TestReviewReplyAndResolve(t *testing.T) {
	w := newWorld(t)
	ctx := t.Context()
	pull := w.openPull()
	review := NewReview{CommitSHA: w.repo.Head("topic"), Body: "Summary", Comments: []InlineComment{
		{Path: "list.txt", StartLine: 1, Line: 2, Body: "Range"},
		{Path: "list.txt", StartLine: 3, Line: 3, Body: "One line"},
		{Path: "list.txt", Line: 108, Body: "Outside"},
	}}
	wantType[*InvalidError](t, errorOf(w.client.CreateReview(ctx, pull.Number, review)))
	wantType[*InvalidError](t, errorOf(w.client.CreateReview(ctx, pull.Number, NewReview{Body: "Unpinned"})))
	review.Comments = review.Comments[:2]
	created := must(w.client.CreateReview(ctx, pull.Number, review))(t)
	equal(t, "verdict and commit", []string{string(created.State), pull.Reviews()[0].Commit}, []string{"COMMENTED", review.CommitSHA})
	equal(t, "reviews", must(w.client.Reviews(ctx, pull.Number))(t), []Review{created})

	first := func() Thread { return must(w.client.Threads(ctx, pull.Number))(t)[0] }
	thread := first()
	equal(t, "review id", thread.Comments[0].ReviewID, created.ID)
	reply := must(w.client.Reply(ctx, pull.Number, thread.Comments[0].ID, "Done"))(t)
	noError(t, w.client.ResolveThread(ctx, thread.ID))
	equal(t, "thread", first(), Thread{
		ID: pull.Threads()[0].ID, Resolved: true, Path: "list.txt", Line: 2, OriginalLine: 2, StartLine: 1, OriginalStartLine: 1, Hunk: "@@ -0,0 +1,3 @@\n+one\n+two",
		Comments: []ReviewComment{thread.Comments[0], reply},
	})
	noError(t, w.client.DeleteReviewComment(ctx, reply.ID))
	equal(t, "comments", len(first().Comments), 1)

	w.Once(sim.RouteGraphQL, sim.Fault{Status: 502})
	equal(t, "outcome unknown", wantAs[*UnavailableError](t, w.client.ResolveThread(ctx, thread.ID)).OutcomeUnknown, true)
}

func TestThreadsAndTheirCommentsArePaged(t *testing.T) {
	w := newWorld(t)
	pull := w.openPull()
	comments := make([]sim.LineComment, 51)
	for i := range comments {
		comments[i] = sim.LineComment{Path: "list.txt", Line: 1, Body: "Why?"}
	}
	pull.Review(w.maintainer, sim.Commented, "Questions", comments...)
	last := pull.Threads()[50].ID
	for range pageSize {
		pull.Reply(w.maintainer, last, "Because")
	}
	threads := must(w.client.Threads(t.Context(), pull.Number))(t)
	equal(t, "threads", len(threads), 51)
	equal(t, "comments", len(threads[len(threads)-1].Comments), pageSize+1)
}

func TestBranchRules(t *testing.T) {
	w := newWorld(t)
	w.repo.SetRules(
		sim.Rule{Branches: "factory/*", NoCreation: true, NoForcePush: true, Signatures: true},
		sim.Rule{Branches: "main", PullRequest: true},
	)
	for branch, want := range map[string]Rules{
		"factory/1": {Blocking: []string{"creation"}, Signatures: true},
		"main":      {Blocking: []string{"pull_request"}},
		"topic":     {},
	} {
		equal(t, branch, must(w.client.BranchRules(t.Context(), branch))(t), want)
	}
	w.failNth(1, sim.Fault{Status: 403, Body: `{"message": "Upgrade to GitHub Pro to enable this feature."}`})
	equal(t, "without rulesets", must(w.client.BranchRules(t.Context(), "main"))(t), Rules{})
}
