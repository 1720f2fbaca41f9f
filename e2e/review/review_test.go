package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

// A fork's pull request through three reviews, among people who talk and hide text.
func TestThreeReviewsOfAFork(t *testing.T) {
	t.Parallel()
	const (
		lasting, mended  = "The limit is never checked.", "This drops the error."
		outside, removed = "The caller still passes nil.", "The tool still imports this file."
		across           = "These two disagree."
	)
	at := func(line int, message string) work.Finding {
		return work.Finding{Path: "a.go", Line: line, Severity: work.Must, Message: message}
	}
	w := newWorld(t, github.Files{
		"a.go": numbered(120), "old.go": "gone\n", "CLAUDE.md": "Wrap every error.", ".factory.yaml": "setup: [touch ran]\n",
	}, func(c model.Conversation) []model.Step {
		switch {
		case strings.Contains(c.Prompt, "+ third()"):
			return []model.Step{reviews("As before.", []work.Finding{at(14, lasting)})}
		case strings.Contains(c.Prompt, "+ second()"):
			return []model.Step{reviews("Better.", []work.Finding{at(13, lasting)},
				verdict(c, mended, true, "It is returned."), verdict(c, outside, true, ""),
				verdict(c, lasting, false, "The caller does not check it either."), verdict(c, "Rename this.", true, "Done."))}
		}
		return []model.Step{model.Read("ran"), reviews("It needs work, @maintainer.", []work.Finding{
			at(12, lasting), at(108, outside),
			{Path: "a.go", Line: 17, EndLine: 18, Severity: work.Must, Message: mended, Suggestion: "return err"},
			{Path: "old.go", Line: 1, Severity: work.Should, Message: removed},
			{Path: "a.go", Line: 17, EndLine: 60, Severity: work.Nit, Message: across},
		})}
	})
	edited := strings.NewReplacer(" 13)", " x)", " 17)", " y)", " 60)", " z)").Replace(numbered(120))
	fork := w.Repo.Fork(w.Outsider)
	head := fork.Commit(w.Outsider, "topic", "Edit", github.Files{"a.go": edited, "old.go": github.Deleted})
	pull := w.Repo.OpenPull(w.Outsider, github.PullOptions{
		Title: "Edit <!-- HIDDEN -->it", Body: "Plain words. <!-- HIDDEN -->", Head: "topic", From: fork,
	})
	pull.Comment(w.Maintainer, "Mind the limit. ![HIDDEN](x.png)")
	pull.Comment(w.Outsider, "UNTRUSTED")
	w.GitHub.Advance(2 * time.Second)
	d := w.Serve()

	lost := w.GitHub.Once(github.RouteCreateReview, github.Fault{Status: 502, Apply: true})
	first := ask(d, pull, 1, work.Reviewed)
	<-lost
	threads := pull.Threads()
	if len(posted(w, pull)) != 1 || len(threads) != 2 {
		t.Fatalf("reviews %+v, threads %+v", pull.Reviews(), threads)
	}
	review, c := posted(w, pull)[0], lastConversation(w)
	rig.Equal(t, "review", review.State+" "+review.Commit, "COMMENTED "+head)
	rig.Contains(t, "the body", review.Body, "a.go:108", outside, removed, across, fmt.Sprintf(":%d -->", first.ID))
	rig.Lacks(t, "the body", review.Body, lasting, mended, "@maintainer")
	rig.Contains(t, "the thread", threads[1].Comments[0].Body, mended, "```suggestion\nreturn err\n```")
	rig.Contains(t, "show", d.Run("show", fmt.Sprint(first.ID)), "Found 3 problems that must be fixed, 1 problem that should be fixed and 1 minor point.", "a.go:108  must, open", outside)
	rig.Contains(t, "the prompt", c.Prompt, "Title: Edit it", "Plain words.", "Mind the limit.", "Wrap every error.", "   13 + result")
	rig.Contains(t, "the model", c.Model, "opus")
	rig.Equal(t, "tools that change things", slices.Contains(c.Tools, "Bash") || slices.Contains(c.Tools, "Edit"), false)
	rig.Equal(t, "setup was not run", c.Results[0].IsError, true)
	rig.Equal(t, "open musts", openMusts(w), 3)

	pull.Reply(w.Maintainer, threads[0].ID, "Is it not checked above? <!-- HIDDEN -->")
	pull.Reply(w.Outsider, threads[1].ID, "UNTRUSTED")
	pull.Review(w.Maintainer, github.Commented, "One remark. <!-- HIDDEN -->", github.LineComment{Path: "a.go", Line: 60, Body: "Rename this."})
	pull.Review(w.Outsider, github.Commented, "UNTRUSTED", github.LineComment{Path: "a.go", Line: 60, Body: "UNTRUSTED"})
	fork.Commit(w.Outsider, "topic", "Shift", github.Files{"a.go": "second()\n" + edited})
	ask(d, pull, 2, work.Reviewed)
	threads, c = pull.Threads(), lastConversation(w)
	rig.Contains(t, "the second prompt", c.Prompt, "Is it not checked above?", "One remark.", "Rename this.", outside)
	_, diff, _ := strings.Cut(c.Prompt, "# The diff")
	diff, _, _ = strings.Cut(diff, "# Your earlier findings")
	rig.Contains(t, "the second diff", diff, "second()")
	rig.Lacks(t, "the second diff", diff, "compute(input, z)")
	rig.Equal(t, "resolved threads", fmt.Sprint(threads[0].Resolved, threads[1].Resolved, threads[2].Resolved), "false true false")
	rig.Contains(t, "the answer", fmt.Sprint(threads[0].Comments), "does not check it either")
	rig.Equal(t, "comments in a person's thread", len(threads[2].Comments), 1)
	rig.Contains(t, "the second review", posted(w, pull)[1].Body, "No new findings. 2 earlier findings are resolved. Still open from earlier reviews: 1 problem")

	fork.Commit(w.Outsider, "topic", "Shift", github.Files{"a.go": "third()\nsecond()\n" + edited, "CLAUDE.md": "FROM THE FORK"})
	ask(d, pull, 3, work.Reviewed)
	rig.Equal(t, "threads", len(pull.Threads()), 4)
	rig.Equal(t, "open musts", openMusts(w), 1)
	rig.Equal(t, "the fork's conventions, outside the diff", strings.Count(lastConversation(w).Body, "FROM THE FORK"), 1)
	for _, request := range w.Model.Requests() {
		rig.Lacks(t, "a request to the model", request.Body, "HIDDEN", "UNTRUSTED")
	}
}

func TestALargePullRequestIsReadAsFarAsTheBudgetGoes(t *testing.T) {
	t.Parallel()
	const message = "The real change is wrong."
	w := newWorld(t, nil, func(c model.Conversation) []model.Step {
		if !strings.Contains(c.Prompt, "+ real()") {
			return []model.Step{reviews("The rest is sound.", nil)}
		}
		return []model.Step{reviews("One problem.", []work.Finding{{Path: "src/a.go", Line: 1, Severity: work.Must, Message: message}}).Costs(1)}
	})
	w.Config.Budget.RunUSD, w.Config.Budget.ItemUSD = 1.05, 1.05
	files := github.Files{
		"api.go": "// Code generated by a tool. DO NOT EDIT.\n" + numbered(21000), "go.sum": "checksum\n",
		"src/a.go": "real()\n", "big_test.go": numbered(2000),
	}
	for i := range 297 {
		files[fmt.Sprintf("src/f%d.go", i)] = "small()\n"
	}
	w.Repo.Commit(w.Maintainer, "topic", "Add much", files)
	pull := w.Repo.OpenPull(w.Maintainer, github.PullOptions{Title: "Add much", Head: "topic"})
	d := w.Serve()

	w.GitHub.Once(github.RouteCreateReview, github.Fault{
		Status: 422, Body: `{"message": "Unprocessable Entity", "errors": ["Line could not be resolved"]}`,
	})
	ask(d, pull, 1, work.Reviewed)
	rig.Equal(t, "threads after a 422", len(pull.Threads()), 0)
	rig.Contains(t, "the review", posted(w, pull)[0].Body, message, "incomplete", "budget: `big_test.go`", "files: `api.go`, `go.sum`")
	rig.Equal(t, "recorded as unread", fmt.Sprint(rig.SQL[[]string](w, `SELECT unread FROM reviews`)), "[[big_test.go]]")

	ask(d, pull, 2, work.Reviewed)
	rig.Contains(t, "the second prompt", lastConversation(w).Prompt, "compute(input, 2000)", message)
	rig.Lacks(t, "the second review", posted(w, pull)[1].Body, "incomplete")
	rig.Equal(t, "conversations", len(w.Model.Conversations(model.Review)), 2)
	rig.Equal(t, "open musts", openMusts(w), 1)
}

func TestOwnPullRequestIsHeldToItsCriteriaAndPostedOnceAcrossACrash(t *testing.T) {
	t.Parallel()
	const unmet = "Unmet: " + rig.Criterion
	w := newWorld(t, nil, rig.Implementing(func(c model.Conversation) []model.Step {
		if c.Stage == model.Review {
			return []model.Step{reviews("It says goodbye.", []work.Finding{{Path: "greeting.txt", Line: 1, Severity: work.Must, Message: unmet}})}
		}
		return []model.Step{model.Write("greeting.txt", "goodbye\n"), rig.Implements("done", "Adds a greeting.")}
	}))
	d := w.Serve()
	issue := w.Label("Greet the reader", "We should say hello.")
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)
	pull := w.Repo.Pulls()[0]

	w.GitHub.Once(github.RouteCreateReview, github.Fault{Hang: true, Apply: true})
	pull.Label(w.Maintainer, w.Config.ReviewLabel)
	testkit.Eventually(t, "the review to arrive", func() bool { return len(pull.Reviews()) == 1 })
	d.Kill()
	d.Start()
	d.AwaitCycle(work.PRReview, pull.Number, 1, work.Reviewed)

	c := lastConversation(w)
	rig.Contains(t, "the prompt", c.Prompt, "1. "+rig.Criterion, "Check each acceptance criterion")
	rig.Equal(t, "resumed", c.Resumed, false)
	rig.Equal(t, "reviews, threads and conversations",
		fmt.Sprint(len(pull.Reviews()), len(pull.Threads()), len(w.Model.Conversations(model.Review))), "1 1 1")
	rig.Equal(t, "the recorded thread", rig.SQL[string](w, `SELECT thread_id FROM review_findings`)[0], pull.Threads()[0].ID)
}

func TestAPreviewAndAnUnfinishedReviewPostNothing(t *testing.T) {
	t.Parallel()
	const message = "The name is wrong."
	w := newWorld(t, nil, func(c model.Conversation) []model.Step {
		if strings.Contains(c.Prompt, "Title: Costly") {
			return []model.Step{model.Read("a.go").Costs(2), model.Read("README.md"), reviews("Too late.", nil)}
		}
		return []model.Step{reviews("One problem.", []work.Finding{{Path: "a.go", Line: 1, Severity: work.Nit, Message: message}})}
	})
	w.Config.Budget.RunUSD = 1
	w.Repo.Commit(w.Maintainer, "topic", "Add a file", github.Files{"a.go": "real()\n"})
	pull := w.Repo.OpenPull(w.Maintainer, github.PullOptions{Title: "Cheap", Head: "topic"})
	d := w.Serve()
	rig.Contains(t, "the preview", d.Run("preview", w.Ref(pull.Number)), "One problem.", "Nit: `a.go:1`", message)

	pull.Retitle(w.Maintainer, "Costly")
	rig.Equal(t, "the reason", ask(d, pull, 1, work.NeedsHuman).Reason, "budget_cap")
	pull.Close(w.Maintainer)
	d.Run("retry", w.Ref(pull.Number))
	d.AwaitCycle(work.PRReview, pull.Number, 1, work.Cancelled)
	rig.Equal(t, "reviews posted and recorded", len(pull.Reviews())+w.Count(`reviews`), 0)
}
