package brief

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/prompt"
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
	found, answer := marked(10, self, "finding"), marked(11, self, post.AnswerKind+"-10")

	// An id stands for an open piece, and "!" marks one that calls for a fix.
	for name, c := range map[string]struct {
		talk Conversation
		want string
	}{
		"a thread":               {Conversation{Threads: thread(says(10, reviewer))}, "10!"},
		"an answered thread":     {Conversation{Threads: thread(says(10, reviewer), answer)}, ""},
		"a forged answer":        {Conversation{Threads: thread(says(10, reviewer), marked(11, outsider, post.AnswerKind+"-10"))}, "10!"},
		"a word during the fix":  {Conversation{Threads: thread(says(10, reviewer), says(12, reviewer), answer)}, "12!"},
		"an allowed bot's echo":  {Conversation{Threads: thread(says(10, bot), answer, says(12, bot))}, ""},
		"a personal token":       {Conversation{Threads: thread(says(10, self), answer, says(12, self))}, "12!"},
		"an outsider's thread":   {Conversation{Threads: thread(says(10, outsider), says(11, reviewer))}, "11!"},
		"an answered nit":        {Conversation{Threads: thread(found, answer), Findings: finding(work.Nit, 10)}, ""},
		"an answered must":       {Conversation{Threads: thread(found, answer), Findings: finding(work.Must, 10)}, "10"},
		"a finding that's fixed": {Conversation{Threads: thread(found)}, ""},
		"a finding in the body": {Conversation{
			reviews: []github.Review{{ID: 100, Author: self, Body: markdown.Marker("pr_review", 7)}}, Findings: finding(work.Must, 0),
		}, "100"},
		"an approval": {Conversation{
			reviews: []github.Review{{ID: 100, Author: reviewer, State: github.ReviewApproved, Body: "Fine"}}, Threads: thread(says(10, reviewer)),
		}, "10 100"},
		"a bot's summary":    {Conversation{reviews: []github.Review{{ID: 100, Author: bot, State: "COMMENTED", Body: "No comments."}}}, "100"},
		"a bot's request":    {Conversation{reviews: []github.Review{{ID: 100, Author: bot, State: github.ReviewChangesRequested, Body: "No"}}}, "100!"},
		"a dismissed review": {Conversation{reviews: []github.Review{{ID: 100, Author: reviewer, State: github.ReviewDismissed, Body: "No"}}}, ""},
		"a comment":          {Conversation{comments: []github.Comment{{ID: 20, Author: reviewer, Body: "Hm"}}}, "20"},
	} {
		t.Run(name, func(t *testing.T) {
			c.talk.Self = github.Account{User: self}
			c.talk.roles = map[github.User]prompt.Role{self: prompt.Maintainer, reviewer: prompt.Maintainer, bot: prompt.Reviewer}
			var got []string
			for _, piece := range c.talk.Open().Pieces {
				got = append(got, fmt.Sprint(piece.ID)+map[bool]string{true: "!"}[piece.Asks])
				if slices.ContainsFunc(piece.Remarks, func(s prompt.Saying) bool { return s.Author == "outsider" }) {
					t.Errorf("an outsider's words are passed on: %v", piece.Remarks)
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
