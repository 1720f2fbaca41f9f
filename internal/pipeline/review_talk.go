package pipeline

import (
	"context"
	"slices"

	"github.com/atelier-works/factory/internal/brief"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/pipeline/review"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// reviewTalk is the brief, and what earlier reviews found.
type reviewTalk struct {
	prompt.Brief
	Threads []reviewThread   `json:"threads"`
	Earlier []review.Earlier `json:"earlier"`
}

// reviewThread is an earlier finding, with the replies to it.
type reviewThread struct {
	prompt.Place
	Handle   int64           `json:"handle"`
	Resolved bool            `json:"resolved"`
	Open     bool            `json:"open"` // it awaits a verdict
	Comments []prompt.Saying `json:"comments"`
}

func (v *reviewer) readTalk(ctx context.Context) (talk reviewTalk, err error) {
	var onPull brief.Conversation
	if talk.Brief, onPull, err = v.reader(v.run, v.item).Gather(ctx, v.item); err != nil || !v.usesEarlierReviews {
		return talk, err
	}
	for _, thread := range onPull.Threads {
		// If a problem that was fixed comes back, that is news.
		if finding, ours := findingIn(onPull, thread); ours && finding.State != work.FindingFixed {
			talk.addThread(onPull, thread, finding)
		}
	}
	talk.addThreadless(onPull)
	return talk, nil
}

func (talk *reviewTalk) addThread(onPull brief.Conversation, thread github.Thread, finding review.Earlier) {
	first := thread.Comments[0]
	shown := reviewThread{
		Handle: first.ID, Place: brief.PlaceOf(thread), Resolved: thread.Resolved, Open: !thread.Resolved, Comments: onPull.Remarks(thread),
	}
	if len(shown.Comments) > 1 {
		last := shown.Comments[len(shown.Comments)-1]
		finding.Discussed = slices.ContainsFunc(thread.Comments, func(c github.ReviewComment) bool {
			return c.ID == last.ID && !post.IsVerdict(onPull.Self, c.Author, c.Body)
		})
	}
	finding.Handle, finding.CommentID, finding.ThreadID, finding.URL = first.ID, first.ID, thread.ID, first.URL
	finding.Line, finding.State = shown.Line, work.FindingOpen
	if thread.Resolved {
		finding.State = work.FindingDismissed
	}
	talk.Earlier, talk.Threads = append(talk.Earlier, finding), append(talk.Threads, shown)
}

// findingIn returns the finding that started a thread. It has no row if its
// item was cancelled just after posting, or has been cleaned up.
func findingIn(onPull brief.Conversation, thread github.Thread) (review.Earlier, bool) {
	first := thread.Comments[0]
	if at := slices.IndexFunc(onPull.Findings, func(row db.PullFindingsRow) bool { return row.CommentID == first.ID }); at >= 0 {
		return earlierFinding(onPull.Findings[at]), true
	}
	severity, ours := post.FindingSeverity(onPull.Self, first.Author, first.Body)
	finding := work.Finding{Path: thread.Path, Severity: severity, Message: post.FindingMessage(first.Body)}
	return review.Earlier{Placed: review.Placed{Finding: finding}}, ours
}

// addThreadless adds the findings that are in a review's body, or whose thread was deleted.
func (talk *reviewTalk) addThreadless(onPull brief.Conversation) {
	taken := map[int64]bool{}
	for _, thread := range onPull.Threads {
		taken[thread.Comments[0].ID] = true
	}
	var handle int64 // they have no comment, so any number will do that no comment has
	for _, row := range onPull.Findings {
		if taken[row.CommentID] || row.State == work.FindingFixed {
			continue
		}
		for handle++; taken[handle]; {
			handle++
		}
		finding := earlierFinding(row)
		finding.Handle = handle
		talk.Earlier = append(talk.Earlier, finding)
		talk.Threads = append(talk.Threads, reviewThread{
			Handle: handle, Place: prompt.Place{Path: prompt.Text(row.Path), Line: row.Line},
			Open: row.State == work.FindingOpen, Resolved: row.State != work.FindingOpen,
			Comments: []prompt.Saying{{Author: "factory", Role: prompt.Factory, Act: prompt.Reviewed, Body: prompt.Text(row.Severity + ": " + row.Message)}},
		})
	}
}

func earlierFinding(row db.PullFindingsRow) review.Earlier {
	finding := work.Finding{Path: row.Path, Line: row.Line, Severity: work.Severity(row.Severity), Message: row.Message}
	return review.Earlier{Placed: review.Placed{Finding: finding, Code: row.Code}, ID: row.ID, URL: row.ReviewURL, State: row.State}
}

// threadsFor returns the findings that concern a part: each that it is to judge, and
// as many others as fit, the newest by preference. What people said in the rest is in the brief.
func (talk reviewTalk) threadsFor(plan review.Plan, part int) (threads []prompt.ReviewThread) {
	room := 60000
	for _, thread := range slices.Backward(talk.Threads) {
		path := string(thread.Path)
		owned := plan.Owner(path) == part
		judged := owned && thread.Open
		if !judged && (room < 0 || !owned && !plan.Parts[part].Holds(path)) {
			continue
		}
		comments := firstAndNewest(thread.Comments)
		for _, comment := range comments {
			room -= comment.Size()
		}
		threads = append(threads, prompt.ReviewThread{
			CommentID: thread.Handle, Open: judged, Resolved: thread.Resolved, Place: thread.Place, Comments: comments,
		})
	}
	slices.Reverse(threads)
	return threads
}

// firstAndNewest shortens a long thread. What it leaves out stays in the brief.
func firstAndNewest(thread []prompt.Saying) []prompt.Saying {
	const newest = 8
	if len(thread) <= newest+1 {
		return thread
	}
	return slices.Concat(thread[:1], thread[len(thread)-newest:])
}
