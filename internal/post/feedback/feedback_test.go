package feedback

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

func TestWhatIsOpen(t *testing.T) {
	self, reviewer := github.User{ID: 1, Login: "factory-bot"}, github.User{ID: 2, Login: "reviewer"}
	outsider, bot := github.User{ID: 3, Login: "outsider"}, github.User{ID: 4, Login: "echo[bot]", Bot: true}
	says := func(id int64, author github.User) github.ReviewComment {
		return github.ReviewComment{ID: id, ReviewID: 100, Author: author, Body: "Words by " + author.Login}
	}
	marked := func(id int64, author github.User, kind string) github.ReviewComment {
		return github.ReviewComment{ID: id, Author: author, Body: "Text\n" + markdown.Marker(kind, 7)}
	}
	thread := func(comments ...github.ReviewComment) []github.Thread { return []github.Thread{{Comments: comments}} }
	finding := func(severity work.Severity, commentID int64) []db.PullFindingsRow {
		return []db.PullFindingsRow{{Severity: string(severity), State: work.FindingOpen, CommentID: commentID, ReviewGithubID: 100}}
	}
	found, answer := marked(10, self, "finding"), marked(11, self, answerKind+"-10")

	// An id stands for an open piece, and "!" marks one that calls for a fix.
	for name, c := range map[string]struct {
		posts posts
		want  string
	}{
		"a thread":               {posts{threads: thread(says(10, reviewer))}, "10!"},
		"an answered thread":     {posts{threads: thread(says(10, reviewer), answer)}, ""},
		"a forged answer":        {posts{threads: thread(says(10, reviewer), marked(11, outsider, answerKind+"-10"))}, "10!"},
		"a word during the fix":  {posts{threads: thread(says(10, reviewer), says(12, reviewer), answer)}, "12!"},
		"an allowed bot's echo":  {posts{threads: thread(says(10, bot), answer, says(12, bot))}, ""},
		"a personal token":       {posts{threads: thread(says(10, self), answer, says(12, self))}, "12!"},
		"an outsider's thread":   {posts{threads: thread(says(10, outsider), says(11, reviewer))}, "11!"},
		"an answered nit":        {posts{threads: thread(found, answer), findings: finding(work.Nit, 10)}, ""},
		"an answered must":       {posts{threads: thread(found, answer), findings: finding(work.Must, 10)}, "10"},
		"a finding that's fixed": {posts{threads: thread(found)}, ""},
		"a finding in the body": {posts{
			reviews: []github.Review{{ID: 100, Author: self, Body: markdown.Marker("pr_review", 7)}}, findings: finding(work.Must, 0),
		}, "100"},
		"an approval": {posts{
			reviews: []github.Review{{ID: 100, Author: reviewer, State: github.ReviewApproved, Body: "Fine"}}, threads: thread(says(10, reviewer)),
		}, "10 100"},
		"a dismissed review": {posts{reviews: []github.Review{{ID: 100, Author: reviewer, State: github.ReviewDismissed, Body: "No"}}}, ""},
		"a comment":          {posts{comments: []github.Comment{{ID: 20, Author: reviewer, Body: "Hm"}}}, "20"},
	} {
		t.Run(name, func(t *testing.T) {
			c.posts.self, c.posts.trusted = github.Account{User: self}, func(user github.User) bool { return user != outsider }
			var got []string
			for _, piece := range c.posts.open().Pieces {
				got = append(got, fmt.Sprint(piece.ID)+map[bool]string{true: "!"}[piece.Asks])
				if strings.Contains(fmt.Sprint(piece.Remarks), "outsider") {
					t.Errorf("an outsider's words are passed on: %v", piece.Remarks)
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
