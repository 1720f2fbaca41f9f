package brief

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// Conversation is all that has been posted on an issue or a pull request.
type Conversation struct {
	Self     github.Account
	Findings []db.PullFindingsRow
	Threads  []github.Thread

	number   int
	reviews  []github.Review
	comments []github.Comment
	roles    map[github.User]prompt.Role // empty for an outsider
}

// Pull reads the three places in which GitHub keeps a pull request's talk.
func (r *Reader) Pull(ctx context.Context, number int) (c Conversation, err error) {
	if c.Findings, err = r.db.PullFindings(ctx, r.repo.ID(), number); err != nil {
		return c, err
	}
	if c.reviews, err = r.repo.Reviews(ctx, number); err != nil {
		return c, err
	}
	if len(c.reviews) > 0 { // every thread belongs to a review
		if c.Threads, err = r.repo.Threads(ctx, number); err != nil {
			return c, err
		}
	}
	err = r.addComments(ctx, &c, number)
	return c, err
}

// addComments reads the comments, and then the role of everyone who wrote in the conversation.
func (r *Reader) addComments(ctx context.Context, c *Conversation, number int) (err error) {
	if c.Self, err = r.repo.Self(ctx); err != nil {
		return err
	}
	if c.comments, err = r.repo.Comments(ctx, number, time.Time{}); err != nil {
		return err
	}
	void, err := r.db.VoidRequests(ctx, r.repo.ID(), number)
	if err != nil {
		return err
	}
	c.withhold(void)
	c.number, c.roles = number, map[github.User]prompt.Role{}
	learn := func(author github.User, body string) {
		if err == nil && strings.TrimSpace(body) != "" && !post.Ours(c.Self, author, body) {
			c.roles[author], err = r.role(ctx, author)
		}
	}
	for _, comment := range c.comments {
		learn(comment.Author, comment.Body)
	}
	for _, review := range c.reviews {
		learn(review.Author, review.Body)
	}
	for _, thread := range c.Threads {
		for _, comment := range thread.Comments {
			learn(comment.Author, comment.Body)
		}
	}
	return err
}

// onIssue lists an issue's comments. factory's own there only repeat what the brief holds.
func (r *Reader) onIssue(ctx context.Context, issue work.Item) (said []prompt.Saying, err error) {
	var c Conversation
	if err := r.addComments(ctx, &c, issue.Number); err != nil {
		return nil, err
	}
	for _, comment := range c.comments {
		saying := c.comment(comment)
		// A comment of the issue's author counts if it read the same when the label was added.
		// Times are whole seconds, so a tie is too late.
		if !comment.Author.IsZero() && comment.Author.Login == issue.Snapshot.Author && comment.UpdatedAt.Before(issue.TriggeredAt) {
			saying.Role = cmp.Or(saying.Role, prompt.Reporter)
		}
		if heard(saying) && saying.Role != prompt.Factory {
			said = append(said, saying)
		}
	}
	return said, nil
}

// sayings lists what people have said on a pull request, and how factory answered them.
func (c Conversation) sayings() (said []prompt.Saying) {
	for _, comment := range c.comments {
		said = append(said, c.comment(comment))
	}
	for _, review := range c.reviews {
		if saying := c.review(review); saying.Role != prompt.Factory { // its findings are told one by one
			said = append(said, saying)
		}
	}
	for _, thread := range c.Threads {
		remarks, place := c.Remarks(thread), PlaceOf(thread)
		if !slices.ContainsFunc(remarks, func(s prompt.Saying) bool { return s.Role != prompt.Factory }) {
			continue
		}
		for _, remark := range remarks {
			remark.Place, place.Code = place, "" // the code is shown once
			said = append(said, remark)
		}
	}
	return slices.DeleteFunc(said, func(s prompt.Saying) bool { return !heard(s) })
}

// Remarks lists the comments of a thread that an agent may read.
func (c Conversation) Remarks(thread github.Thread) (said []prompt.Saying) {
	for _, comment := range thread.Comments {
		if saying := c.inThread(comment); heard(saying) {
			said = append(said, saying)
		}
	}
	return said
}

// heard reports whether an agent may read a saying.
func heard(s prompt.Saying) bool { return s.Role != "" && strings.TrimSpace(string(s.Body)) != "" }

func (c Conversation) comment(comment github.Comment) prompt.Saying {
	return c.saying(prompt.Commented, comment.ID, comment.Author, comment.Body, comment.CreatedAt)
}

func (c Conversation) inThread(comment github.ReviewComment) prompt.Saying {
	return c.saying(prompt.Reviewed, comment.ID, comment.Author, comment.Body, comment.CreatedAt)
}

func (c Conversation) review(review github.Review) prompt.Saying {
	acts := map[github.ReviewState]prompt.Act{github.ReviewChangesRequested: prompt.RequestedChanges, github.ReviewDismissed: prompt.WasDismissed}
	return c.saying(cmp.Or(acts[review.State], prompt.Reviewed), review.ID, review.Author, review.Body, review.SubmittedAt)
}

func (c Conversation) saying(act prompt.Act, id int64, author github.User, body string, at time.Time) prompt.Saying {
	saying := prompt.Saying{
		ID: id, Author: prompt.Text(author.Login), Body: prompt.Text(body), Role: c.roles[author], Act: act, On: c.number,
		At: at.Add(time.Second - time.Millisecond), // GitHub gives whole seconds, and a draft begun within this one has not seen it
	}
	if post.Ours(c.Self, author, body) {
		saying.Author, saying.Role = "factory", prompt.Factory
	}
	if len(post.Answers(c.Self, author, body)) > 0 {
		saying.Act = prompt.Answered
	}
	return saying
}

// PlaceOf is the lines that a thread is about, with their code.
func PlaceOf(thread github.Thread) prompt.Place {
	place := prompt.Place{Path: prompt.Text(thread.Path), Line: thread.Line, StartLine: thread.StartLine, Old: thread.Left, Outdated: thread.Outdated}
	if thread.Line == 0 {
		place.Line, place.StartLine = thread.OriginalLine, thread.OriginalStartLine
	}
	if place.Line == 0 {
		return place
	}
	otherSide := "-"
	if thread.Left {
		otherSide = "+"
	}
	// The hunk has a header, and ends with the thread's last line.
	lines := strings.Split(thread.Hunk, "\n")[1:]
	first := len(lines)
	for wanted := max(place.Line-cmp.Or(place.StartLine, place.Line), 0) + 1; wanted > 0 && first > 0; {
		if first--; !strings.HasPrefix(lines[first], otherSide) && !strings.HasPrefix(lines[first], `\`) {
			wanted--
		}
	}
	place.Code = prompt.Text(work.Shorten(strings.Join(lines[first:], "\n"), 4000))
	return place
}
