package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/feedback"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// maxFeedback is how many pieces one fix takes on. The rest stay unanswered for the next.
const maxFeedback = 50

// fix addresses the feedback that has no answer yet.
func (p pass) fix() (work.Outcome, error) {
	pieces, err := flow.Step(p.r, p.prefix+"feedback", p.readFeedback)
	if err != nil || len(pieces) == 0 {
		return work.Outcome{To: work.Reviewed, Message: "No feedback from an authorised person or from factory's reviews waits for an answer."}, err
	}
	made, err := change.Make[fixReply](p.r, p.Editor, p.job("fix", func(a prompt.Amendment) (string, error) {
		return prompt.Fix{Amendment: a, Feedback: feedbackForPrompt(pieces)}.Render()
	}))
	switch {
	case err != nil:
		return work.Outcome{}, err
	case made.Ask != nil:
		return work.Ask(*made.Ask, made.Ask.Summary), nil
	case made.Reply.Outcome == agentBlocked:
		return work.Outcome{}, declined(work.Blocked, "agent_blocked", made.Reply.Summary)
	case made.Reply.Outcome == requirementsGap:
		return work.Outcome{}, declined(work.NeedsHuman, requirementsGap, made.Reply.Summary)
	case made.SHA != "":
		if err := p.pushOnHead(made.SHA); err != nil {
			return work.Outcome{}, err
		}
	}
	answers, err := p.answer(pieces, made.Reply, made.Verdict)
	if err != nil {
		return work.Outcome{}, err
	}
	message := fmt.Sprintf("Answered %d of %d comments. %s", len(answers), len(pieces), made.Reply.Summary)
	if made.SHA == "" {
		return work.Outcome{To: work.Reviewed, Message: "Nothing was pushed. " + message}, nil
	}
	_, _, err = feedback.AskForReviews(p.r, p.repo(p.it), p.it.Number, p.Author, reviewersOf(answers))
	return work.Outcome{To: work.RereviewRequested, Message: pushed(made.Verdict, message)}, err
}

type fixOutcome string

func (fixOutcome) Values() []string {
	return []string{change.Done, change.NoChange, requirementsGap, agentBlocked}
}

type fixDecision string

const (
	decidedFixed   fixDecision = "fixed"
	decidedSkipped fixDecision = "skipped"
	decidedIssue   fixDecision = "propose_issue"
)

func (fixDecision) Values() []string {
	return []string{string(decidedFixed), string(decidedSkipped), string(decidedIssue)}
}

type fixReply struct {
	Outcome        fixOutcome    `json:"outcome"`
	Summary        string        `json:"summary" jsonschema:"What changed, or why nothing could."`
	CommitSubject  string        `json:"commit_subject" jsonschema:"One line in the repository's style."`
	Replies        []fixDisposal `json:"replies" jsonschema:"One entry for each comment_id."`
	KeepsBehaviour bool          `json:"keeps_behaviour,omitempty" jsonschema:"True only if no test could tell the code before from the code after."`
}

func (r fixReply) Gist() change.Gist {
	return change.Gist{Outcome: string(r.Outcome), CommitSubject: r.CommitSubject, KeepsBehaviour: r.KeepsBehaviour}
}

// fixDisposal is what Claude did about one piece of feedback.
type fixDisposal struct {
	CommentID int64       `json:"comment_id"`
	Decision  fixDecision `json:"decision"`
	Body      string      `json:"body" jsonschema:"The reply to post: what changed, or why nothing did."`
	Proposal  struct {
		Title string `json:"title"`
		Body  string `json:"body"`
	} `json:"proposal,omitzero" jsonschema:"The new issue. Only for propose_issue."`
}

func (p pass) readFeedback(ctx context.Context) ([]feedback.Piece, error) {
	repo := p.repo(p.it)
	open, err := feedback.Collect(ctx, p.DB, repo, p.it.Number, access.In(repo, p.r.Config).Authorised)
	pieces := open.Pieces
	if len(pieces) > maxFeedback {
		urgent := func(piece feedback.Piece) bool { return piece.Asks || piece.Finding == work.Must }
		rest := slices.DeleteFunc(slices.Clone(pieces), urgent)
		pieces = slices.DeleteFunc(pieces, func(piece feedback.Piece) bool { return !urgent(piece) })
		pieces = append(pieces, rest...)[:maxFeedback]
	}
	return pieces, err
}

func feedbackForPrompt(pieces []feedback.Piece) (all []prompt.Feedback) {
	const newestRemarks = 10
	for _, piece := range pieces {
		told := prompt.Feedback{ID: piece.ID, Path: prompt.Text(piece.Path), Line: piece.Line, Outdated: piece.Outdated, Severity: piece.Finding}
		for i, remark := range piece.Remarks {
			if piece.ThreadID == 0 || i == 0 || i >= len(piece.Remarks)-newestRemarks {
				told.Comments = append(told.Comments, prompt.Comment{Author: prompt.Text(remark.Author), Body: prompt.Text(remark.Body)})
			}
		}
		all = append(all, told)
	}
	return all
}

// answer is the steps that reply. A piece that Claude passed over gets no reply, and so stays open.
func (p pass) answer(pieces []feedback.Piece, reply fixReply, verdict work.Verdict) ([]feedback.Answer, error) {
	var answers []feedback.Answer
	for _, piece := range pieces {
		at := slices.IndexFunc(reply.Replies, func(d fixDisposal) bool { return d.CommentID == piece.ID })
		if at < 0 {
			continue
		}
		disposal := reply.Replies[at]
		if piece.Answered && disposal.proposes() { // an earlier round may have proposed it
			disposal.Decision = decidedSkipped
		}
		if disposal.proposes() {
			if err := p.propose(piece, disposal); err != nil {
				return nil, err
			}
		}
		answers = append(answers, feedback.Answer{To: piece, Text: disposal.text(verdict)})
	}
	return answers, feedback.Reply(p.r, p.Poster, p.it, answers)
}

func (d fixDisposal) proposes() bool {
	return d.Decision == decidedIssue && strings.TrimSpace(d.Proposal.Title) != ""
}

// text opens with what the daemon knows to have happened, whatever Claude claims.
func (d fixDisposal) text(verdict work.Verdict) string {
	lead, caveats := "**Not changed.**", ""
	switch {
	case d.Decision == decidedFixed && verdict.SHA != "":
		lead, caveats = "**Fixed** in "+verdict.SHA+".", post.Caveats(leftOpen, &verdict)
	case d.proposes():
		lead = "**Not changed here.** It is proposed as a new issue, which is filed once a maintainer approves."
	}
	return post.Blocks(lead, markdown.Defuse(work.Shorten(d.Body, 4000)), caveats)
}

func (p pass) propose(piece feedback.Piece, disposal fixDisposal) error {
	key := fmt.Sprintf("proposal-%d", piece.ID)
	_, err := flow.Commit(p.r, key, func(ctx context.Context, tx *db.Tx) (bool, error) {
		request, err := work.Proposal{
			Repo: p.it.Repo, Title: disposal.Proposal.Title, Body: disposal.Proposal.Body,
			Origin: piece.URL, PullNumber: p.it.Number, ThreadID: piece.ThreadID,
		}.Request(key)
		if err != nil {
			return false, err
		}
		return true, p.Items.Ask(ctx, tx, p.it, request)
	})
	return err
}

func reviewersOf(answers []feedback.Answer) (logins []string) {
	for _, answer := range answers {
		if answer.To.Review && !answer.To.Author.Bot {
			logins = append(logins, answer.To.Author.Login)
		}
	}
	return logins
}
