package pipeline

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/pipeline/review"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

const pullTalkBytes = 30000

// reviewTalk is what factory and authorised people have said on a pull request.
type reviewTalk struct {
	Comments []comment        `json:"comments"` // outside threads, oldest first
	Omitted  int              `json:"omitted"`
	Threads  []reviewThread   `json:"threads"`
	Earlier  []review.Earlier `json:"earlier"`
}

// reviewThread is a thread, or an earlier finding that has none.
type reviewThread struct {
	Handle   int64     `json:"handle"`
	Path     string    `json:"path"`
	Line     int       `json:"line"`
	Resolved bool      `json:"resolved"`
	Open     bool      `json:"open"` // it holds a finding that awaits a verdict
	Comments []comment `json:"comments"`
}

// talkReader reads a pull request's conversation within one step.
type talkReader struct {
	repo    *github.Client
	self    github.Account
	checker *access.Checker
	talk    reviewTalk
}

func (v *reviewer) readTalk(ctx context.Context) (reviewTalk, error) {
	repo := v.repo(v.item)
	self, err := repo.Self(ctx)
	if err != nil {
		return reviewTalk{}, err
	}
	t := talkReader{repo: repo, self: self, checker: access.In(repo, v.run.Config)}
	if err := t.readComments(ctx, v.item.Number); err != nil || !v.followsOn {
		return t.talk, err
	}
	threads, err := repo.Threads(ctx, v.item.Number)
	if err != nil {
		return t.talk, err
	}
	rows, err := v.DB.PullFindings(ctx, v.item.Repo.ID, v.item.Number)
	if err != nil {
		return t.talk, err
	}
	for _, thread := range threads {
		if err := t.addThread(ctx, thread, rows); err != nil {
			return t.talk, err
		}
	}
	t.addThreadless(threads, rows)
	return t.talk, nil
}

// hear returns a post if Claude may see it.
func (t *talkReader) hear(ctx context.Context, author github.User, body string) (comment, bool, error) {
	if post.Ours(t.self, author, body) {
		return comment{Author: "factory", Body: body}, true, nil
	}
	if strings.TrimSpace(body) == "" {
		return comment{}, false, nil
	}
	authorised, err := t.checker.Authorised(ctx, author)
	return comment{Author: author.Login, Body: body}, authorised, err
}

// readComments keeps the newest comments and review bodies that fit.
func (t *talkReader) readComments(ctx context.Context, number int) error {
	all, err := t.repo.Comments(ctx, number, time.Time{})
	if err != nil {
		return err
	}
	reviews, err := t.repo.Reviews(ctx, number)
	if err != nil {
		return err
	}
	for _, r := range reviews {
		if !post.IsReview(t.self, r.Author, r.Body) { // their findings are told one by one
			all = append(all, github.Comment{Author: r.Author, Body: r.Body, CreatedAt: r.SubmittedAt})
		}
	}
	slices.SortStableFunc(all, func(a, b github.Comment) int { return a.CreatedAt.Compare(b.CreatedAt) })
	var comments []comment
	for _, c := range all {
		said, heard, err := t.hear(ctx, c.Author, c.Body)
		if err != nil {
			return err
		}
		if heard {
			comments = append(comments, said)
		}
	}
	t.talk.Comments, t.talk.Omitted = newest(comments, pullTalkBytes)
	return nil
}

func (t *talkReader) addThread(ctx context.Context, thread github.Thread, rows []db.PullFindingsRow) error {
	first, discussed := thread.Comments[0], false
	shown := reviewThread{Handle: first.ID, Path: thread.Path, Line: cmp.Or(thread.Line, thread.OriginalLine), Resolved: thread.Resolved}
	for i, c := range thread.Comments {
		said, heard, err := t.hear(ctx, c.Author, c.Body)
		if err != nil {
			return err
		}
		if heard {
			shown.Comments, discussed = append(shown.Comments, said), i > 0 && !post.IsVerdict(t.self, c.Author, c.Body)
		}
	}
	if finding, ours := t.findingIn(thread, rows); ours && finding.State == work.FindingFixed {
		return nil // if the problem comes back, that is news
	} else if ours {
		finding.Handle, finding.CommentID, finding.ThreadID, finding.URL = first.ID, first.ID, thread.ID, first.URL
		finding.Line, finding.Discussed, finding.State = shown.Line, discussed, work.FindingOpen
		if shown.Open = !thread.Resolved; thread.Resolved {
			finding.State = work.FindingDismissed
		}
		t.talk.Earlier = append(t.talk.Earlier, finding)
	}
	if len(shown.Comments) > 0 {
		t.talk.Threads = append(t.talk.Threads, shown)
	}
	return nil
}

// findingIn returns the finding that started a thread. It has no row if its
// item was cancelled just after posting, or has been cleaned up.
func (t *talkReader) findingIn(thread github.Thread, rows []db.PullFindingsRow) (review.Earlier, bool) {
	first := thread.Comments[0]
	if at := slices.IndexFunc(rows, func(row db.PullFindingsRow) bool { return row.CommentID == first.ID }); at >= 0 {
		return earlierFinding(rows[at]), true
	}
	severity, ours := post.FindingSeverity(t.self, first.Author, first.Body)
	finding := work.Finding{Path: thread.Path, Severity: severity, Message: post.FindingMessage(first.Body)}
	return review.Earlier{Placed: review.Placed{Finding: finding}}, ours
}

// addThreadless adds the findings that are in a review's body, or whose thread was deleted.
func (t *talkReader) addThreadless(threads []github.Thread, rows []db.PullFindingsRow) {
	taken := map[int64]bool{}
	for _, thread := range threads {
		taken[thread.Comments[0].ID] = true
	}
	var handle int64 // they have no comment, so any number will do that no comment has
	for _, row := range rows {
		if taken[row.CommentID] || row.State == work.FindingFixed {
			continue
		}
		for handle++; taken[handle]; {
			handle++
		}
		finding := earlierFinding(row)
		finding.Handle = handle
		t.talk.Earlier = append(t.talk.Earlier, finding)
		t.talk.Threads = append(t.talk.Threads, reviewThread{
			Handle: handle, Path: row.Path, Line: row.Line,
			Open: row.State == work.FindingOpen, Resolved: row.State != work.FindingOpen,
			Comments: []comment{{Author: "factory", Body: row.Severity + ": " + row.Message}},
		})
	}
}

func earlierFinding(row db.PullFindingsRow) review.Earlier {
	finding := work.Finding{Path: row.Path, Line: row.Line, Severity: work.Severity(row.Severity), Message: row.Message}
	return review.Earlier{Placed: review.Placed{Finding: finding, Code: row.Code}, ID: row.ID, URL: row.ReviewURL, State: row.State}
}

// threadsFor returns the threads that concern a part: every finding that it is
// to judge, and as many others as fit, the newest by preference.
func (talk reviewTalk) threadsFor(plan review.Plan, part int) (threads []prompt.ReviewThread) {
	const eachBytes, maxComments = 4000, 8
	room := 60000
	for _, thread := range slices.Backward(talk.Threads) {
		owned := plan.Owner(thread.Path) == part
		judged := owned && thread.Open
		if !judged && (room < 0 || !owned && !plan.Parts[part].Holds(thread.Path)) {
			continue
		}
		comments := thread.Comments
		if len(comments) > maxComments {
			comments = slices.Concat(comments[:1], comments[len(comments)-maxComments+1:])
		}
		for _, c := range comments {
			room -= min(len(c.Body), eachBytes)
		}
		place := cmp.Or(work.Finding{Path: thread.Path, Line: thread.Line}.Place(), "the change as a whole")
		threads = append(threads, prompt.ReviewThread{
			CommentID: thread.Handle, Open: judged, Resolved: thread.Resolved,
			Place: prompt.Text("On " + work.Line(place)), Comments: spoken(comments),
		})
	}
	slices.Reverse(threads)
	return threads
}
