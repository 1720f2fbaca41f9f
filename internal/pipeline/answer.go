package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/brief"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// answer is the steps that reply: once in each thread, and in one comment to all the rest. It returns
// the pieces that it answered. One that the agent passed over gets no reply, and so stays open.
func (p pass) answer(pieces []brief.Piece, reply fixReply, verdict work.Verdict) (answered []brief.Piece, err error) {
	kind, sections := post.AnswerKind, []string{}
	for _, piece := range pieces {
		at := slices.IndexFunc(reply.Replies, func(a feedbackAnswer) bool { return a.CommentID == piece.ID })
		if at < 0 {
			continue
		}
		answer := reply.Replies[at]
		if piece.Answered && answer.proposes() { // an earlier round may have proposed it
			answer.Proposal.Title = ""
		}
		if answer.proposes() {
			if err := p.propose(piece, answer); err != nil {
				return nil, err
			}
		}
		answered = append(answered, piece)
		if piece.ThreadID == 0 {
			kind = fmt.Sprintf("%s-%d", kind, piece.ID)
			sections = append(sections, post.Blocks(fmt.Sprintf("On [%s](%s):", feedbackName(piece), piece.URL), answer.text(verdict)))
		} else if _, err := p.Poster.InThread(p.r, p.it, fmt.Sprintf("%s-%d", post.AnswerKind, piece.ID), piece.Thread(), answer.text(verdict)); err != nil {
			return nil, err
		}
	}
	if len(sections) > 0 {
		_, err = p.Poster.Comment(p.r, p.it, kind, strings.Join(sections, "\n\n---\n\n"))
	}
	return answered, err
}

func feedbackName(piece brief.Piece) string {
	switch {
	case piece.Finding != "":
		return "the findings in factory's review"
	case piece.Review:
		return "the review by `" + piece.Author.Login + "`"
	}
	return "the comment by `" + piece.Author.Login + "`"
}

func (a feedbackAnswer) proposes() bool { return strings.TrimSpace(a.Proposal.Title) != "" }

// text opens with what the daemon knows to have happened, whatever the agent claims.
func (a feedbackAnswer) text(verdict work.Verdict) string {
	lead, caveats := "**Not changed.**", ""
	switch {
	case a.Decision == decidedFixed && verdict.SHA != "":
		lead, caveats = "**Fixed** in "+verdict.SHA+".", post.Caveats(caveatsHeading, &verdict)
		if a.proposes() {
			lead += " The rest is proposed as a new issue, which is filed once a maintainer approves."
		}
	case a.proposes():
		lead = "**Not changed here.** It is proposed as a new issue, which is filed once a maintainer approves."
	}
	return post.Blocks(lead, markdown.Defuse(work.Shorten(a.Body, 4000)), caveats)
}

func (p pass) propose(piece brief.Piece, answer feedbackAnswer) error {
	key := fmt.Sprintf("proposal-%d", piece.ID)
	_, err := flow.Commit(p.r, key, func(ctx context.Context, tx *db.Tx) (bool, error) {
		request, err := work.Proposal{
			Repo: p.it.Repo, Title: answer.Proposal.Title, Body: answer.Proposal.Body,
			Origin: piece.URL, PullNumber: p.it.Number, ThreadID: piece.ThreadID,
		}.Request(key)
		if err != nil {
			return false, err
		}
		return true, p.Items.Ask(ctx, tx, p.it, request)
	})
	return err
}
