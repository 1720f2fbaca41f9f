package github_test

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/internal/sim/github"
)

func TestOneBadAnchorRefusesTheWholeReview(t *testing.T) {
	f := setup(t)
	pull := f.openPull(f.maintainer)
	review := func(anchor string, status int, reason string) {
		t.Helper()
		f.expect("POST "+widgets+"/pulls/1/reviews", fmt.Sprintf(`{"event":"COMMENT","body":"Review","comments":[
			{"body":"Good","path":"lines.txt","line":13}, {"body":"Maybe",%s}]}`, anchor), status, reason)
	}
	review(`"path":"lines.txt","line":9`, 422, "Line could not be resolved")
	review(`"path":"lines.txt","line":17`, 422, "Line could not be resolved")
	review(`"path":"old.txt","line":1`, 422, "Line could not be resolved")
	review(`"path":"absent.txt","line":1`, 422, "Path could not be resolved")
	review(`"path":"lines.txt","start_line":13,"line":40`, 422, "same hunk")
	review(`"path":"lines.txt","start_line":13,"line":13`, 422, "must precede")
	equal(t, "reviews and threads", len(pull.Reviews())+len(pull.Threads()), 0)

	review(`"path":"lines.txt","start_line":10,"line":16`, 200, "")
	review(`"path":"old.txt","line":1,"side":"LEFT"`, 200, "")
	equal(t, "threads", len(pull.Threads()), 4)
}

func TestPullRequestRefusals(t *testing.T) {
	f := setup(t)
	f.openPull(f.me)
	f.repo.ForcePush(f.me, "same", "trunk")
	create := func(head, reason string) {
		t.Helper()
		f.expect("POST "+widgets+"/pulls", `{"title":"Title","base":"trunk","head":"`+head+`"}`, 422, reason)
	}
	create("topic", "A pull request already exists for acme:topic.")
	create("same", "No commits between trunk and same")
	create("absent", `"field":"head","code":"invalid"`)
	f.expect("POST "+widgets+"/pulls/1/reviews", `{"event":"APPROVE"}`, 422, "your own pull request")
	f.expect("POST "+widgets+"/pulls/1/reviews", `{}`, 200, "PENDING")
	f.expect("POST "+widgets+"/pulls/1/reviews", `{}`, 422, "one pending review")
}

func TestDraftsDependOnThePlan(t *testing.T) {
	f := setup(t)
	repo := f.AddRepo("acme/basic", github.RepoOptions{NoDrafts: true})
	repo.Commit(f.me, "topic", "Add", github.Files{"new.txt": "new\n"})
	f.expect("POST /repos/acme/basic/pulls", `{"title":"Title","base":"main","head":"topic","draft":true}`, 422, "not supported")
}

func TestThreadsFollowTheirLines(t *testing.T) {
	f := setup(t)
	pull := f.openPull(f.me)
	pull.Review(f.maintainer, github.Commented, "Two things",
		github.LineComment{Path: "lines.txt", Line: 13, Body: "Stays"},
		github.LineComment{Path: "lines.txt", Line: 40, Body: "Goes"})
	f.repo.Commit(f.me, "topic", "Fix", github.Files{"lines.txt": "a\nb\n" + lines(13)})

	threads := pull.Threads()
	equal(t, "moved line", threads[0].Line, 15)
	equal(t, "untouched is outdated", threads[0].Outdated, false)
	equal(t, "changed is outdated", threads[1].Outdated, true)
}

func TestMergeableIsUnknownAtFirstAndFollowsTheBase(t *testing.T) {
	f := setup(t)
	f.openPull(f.me)
	f.expect("GET "+widgets+"/pulls/1", "", 200, `"mergeable":null`)
	f.expect("GET "+widgets+"/pulls/1", "", 200, `"mergeable":true`)
	f.repo.Commit(f.maintainer, "trunk", "Clash", github.Files{"lines.txt": lines(12, 13, 14)})
	f.expect("GET "+widgets+"/pulls/1", "", 200, `"mergeable":null`)
	f.expect("GET "+widgets+"/pulls/1", "", 200, `"mergeable":false`, `"dirty"`)
}

func TestMergeFromAForkClosesIssues(t *testing.T) {
	f := setup(t)
	fixed, mentioned := f.repo.OpenIssue(f.me, "Fixed", ""), f.repo.OpenIssue(f.me, "Mentioned", "")
	outsider := f.AddUser("outsider")
	fork := f.repo.Fork(outsider)
	fork.Commit(outsider, "topic", "Start", github.Files{"new.txt": "first\n"})
	pull := f.repo.OpenPull(outsider, github.PullOptions{From: fork, Head: "topic", Body: "Fixes #1, #2"})
	head := fork.Commit(outsider, "topic", "Finish", github.Files{"new.txt": "second\n"})
	equal(t, "published head", f.repo.Log("refs/pull/3/head")[0].SHA, head)

	equal(t, "merge commit", pull.Merge(f.maintainer), f.repo.Head("trunk"))
	content, _ := f.repo.File("trunk", "new.txt")
	equal(t, "merged file", content, "second\n")
	equal(t, "fixed is open", fixed.State().Open, false)
	equal(t, "mentioned is open", mentioned.State().Open, true)
	f.expect("GET "+widgets+"/pulls/3", "", 200, `"merged":true`, "outsider/widgets")
}
