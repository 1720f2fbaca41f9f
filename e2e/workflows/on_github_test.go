package workflows_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func commentsWith(issue *github.Issue, text string) (found []github.Comment) {
	for _, comment := range issue.Comments() {
		if strings.Contains(comment.Body, text) {
			found = append(found, comment)
		}
	}
	return found
}

func TestStepsAreDecidedOnTheIssue(t *testing.T) {
	t.Parallel()
	const file = `
workflows:
  issue:
    steps:
      - {name: plan, ask: Plan it., approve: true, post: true}
      - {name: little, run: echo made > small.txt}
      - {name: small, approve: "Is the small file right?"}
      - {name: much, run: seq 20000 > large.txt}
      - {name: large, approve: "Is the large file right?"}
`
	w := rig.New(t, rig.Options{Script: usually, Repo: github.RepoOptions{Files: github.Files{".factory.yaml": file}}})
	w.Config.Approval.OnGitHub = true
	d, issue := w.Serve(), w.Label("Make files", "Two.")
	awaitComments := func(text string, want int) []github.Comment {
		t.Helper()
		testkit.Eventually(t, fmt.Sprint(want, " comments with ", text), func() bool { return len(commentsWith(issue, text)) >= want })
		return commentsWith(issue, text)
	}

	awaitRequest(d, issue, "plan")
	first := awaitComments("The document of plan.", 1)[0]
	w.GitHub.Advance(time.Second) // GitHub's times are whole seconds
	issue.EditComment(w.Maintainer, first.ID, strings.Replace(first.Body, "The document of plan.", "Something else.", 1))
	issue.Comment(w.Maintainer, "/factory approve")
	awaitComments("comment was edited", 1)
	d.Run("reject", w.Ref(issue.Number), "--reason", "Show it again")
	awaitComments("The document of plan.", 1)
	issue.Comment(w.Maintainer, "/factory reject Think again")
	shown := awaitComments("The document of plan.", 2)[1]
	issue.Comment(w.Maintainer, "/factory approve")

	awaitRequest(d, issue, "small")
	approval := awaitComments(") was approved by maintainer", 1)[0].Body
	rig.Lacks(t, "the approval", approval, "The document of plan.")
	rig.Contains(t, "the approval", approval, fmt.Sprint("#issuecomment-", shown.ID))
	rig.Contains(t, "the question", awaitComments("Is the small file right?", 1)[0].Body, "+made", "/factory approve")
	issue.Comment(w.Maintainer, "/factory approve")
	issue.Comment(w.Maintainer, "/factory approve Twice, which is not for the next step.")

	awaitRequest(d, issue, "large")
	pointer := awaitComments("Is the large file right?", 1)[0].Body
	rig.Contains(t, "the question that does not fit", pointer, "cannot be shown whole", "factory show")
	rig.Lacks(t, "the question that does not fit", pointer, "+made", "/factory approve")
	issue.Comment(w.Maintainer, "/factory approve")
	awaitComments("is not shown here", 1)
	approve(d, issue, "large")
	d.Await(issue.Number, work.Approved)
}
