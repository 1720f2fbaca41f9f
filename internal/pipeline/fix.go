package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/brief"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/pipeline/change"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// maxFeedback is how many pieces one fix takes on. The rest stay unanswered for the next.
const maxFeedback = 50

// fixAsAsked is a fix that a label or a command began, which takes on red CI too.
func (p pass) fixAsAsked() (work.Outcome, error) {
	failures, err := flow.Step(p.r, p.prefix+"logs", p.readAllFailures)
	if err != nil {
		return work.Outcome{}, err
	}
	return p.fix(failures)
}

// fix addresses the feedback that has no answer yet, and the given failures with it.
func (p pass) fix(failures []prompt.FailedCheck) (work.Outcome, error) {
	pieces, err := flow.Step(p.r, p.prefix+"feedback", p.readFeedback)
	switch {
	case err != nil:
		return work.Outcome{}, err
	case len(pieces) == 0 && len(failures) > 0:
		return p.repairFailures(failures)
	case len(pieces) == 0:
		return work.Outcome{To: work.Reviewed, Message: "No feedback from an authorised person or from factory's reviews waits for an answer."}, nil
	}
	job := p.job("fix", func(a prompt.Amendment) (string, error) {
		return prompt.Fix{Amendment: a, Feedback: feedbackForPrompt(pieces), Failures: failures}.Render()
	})
	if len(failures) > 0 {
		p.guardTests(&job)
	}
	made, err := makeAndPush[fixReply](p, job)
	switch {
	case err != nil:
		return work.Outcome{}, err
	case made.Ask != nil:
		return work.Ask(*made.Ask, made.Ask.Summary), nil
	}
	trouble, err := p.describe(p.descriptionUpdateOf(pieces, made))
	if err != nil {
		return work.Outcome{}, err
	}
	answered, err := p.answer(pieces, made.Reply, made.Verdict)
	if err != nil {
		return work.Outcome{}, err
	}
	message := post.Blocks(tally(len(answered), len(pieces))+" "+made.Reply.Summary, trouble)
	if made.SHA == "" {
		return work.Outcome{To: work.Reviewed, Message: "Nothing was pushed. " + message}, nil
	}
	_, _, err = post.AskForReviews(p.r, p.repo(p.it), p.it.Number, p.Author, reviewersOf(answered))
	return work.Outcome{To: work.RereviewRequested, Message: pushedMessage(made.Verdict, message)}, err
}

// tally says how much of the feedback that a fix took on has its answer.
func tally(answered, taken int) string {
	text := fmt.Sprintf("Answered %d of %d comments.", answered, taken)
	if taken == maxFeedback {
		text += " One fix takes on no more than that, so any others wait for the next."
	}
	return text
}

// descriptionUpdateOf is what a fix changes in the description.
func (p pass) descriptionUpdateOf(pieces []brief.Piece, made change.Made[fixReply]) descriptionUpdate {
	told, all := descriptionUpdate{Summary: made.Reply.Description, Evidence: made.Reply.NewEvidence, Verdict: made.Verdict}, p.Brief
	for _, piece := range pieces { // they were read later than the brief
		all.Said = slices.Concat(all.Said, piece.Remarks)
	}
	if strings.TrimSpace(made.Reply.Title) != "" {
		told.Title = change.Subject(made.Reply.Title, p.it, p.Issue.Number)
	}
	if all.Amendable() || made.Steered && all.Approved != nil {
		told.Criteria = made.Reply.AmendedCriteria
	}
	return told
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
	Outcome         fixOutcome       `json:"outcome"`
	Summary         string           `json:"summary" jsonschema:"What changed, or why nothing could."`
	CommitSubject   string           `json:"commit_subject" jsonschema:"One line in the repository's style."`
	Replies         []feedbackAnswer `json:"replies" jsonschema:"One entry for each comment_id."`
	CommitBody      string           `json:"commit_body,omitempty" jsonschema:"Why the change is made, in plain text."`
	Title           string           `json:"title,omitempty" jsonschema:"The pull request's title. Only if the present one has become untrue or incomplete."`
	Description     string           `json:"description,omitempty" jsonschema:"The summary of the whole pull request. Only if the present one has become untrue or incomplete."`
	AmendedCriteria []string         `json:"amended_criteria,omitempty" jsonschema:"All acceptance criteria as they now stand. Only if a maintainer has changed one."`
	NewEvidence     []work.Evidence  `json:"new_evidence,omitempty" jsonschema:"For each criterion whose evidence has changed."`
	KeepsBehaviour  bool             `json:"keeps_behaviour,omitempty" jsonschema:"True only if no test could tell the code before from the code after."`
}

func (r fixReply) Basics() change.Basics {
	return change.Basics{
		Outcome: string(r.Outcome), Summary: r.Summary, KeepsBehaviour: r.KeepsBehaviour,
		CommitSubject: r.CommitSubject, CommitBody: r.CommitBody,
	}
}

// feedbackAnswer is what the agent did about one piece of feedback.
type feedbackAnswer struct {
	CommentID int64       `json:"comment_id"`
	Decision  fixDecision `json:"decision"`
	Body      string      `json:"body" jsonschema:"The reply to post: what changed, or why nothing did."`
	Proposal  struct {
		Title string `json:"title"`
		Body  string `json:"body"`
	} `json:"proposal,omitzero" jsonschema:"A new issue, for what is right but does not belong here. Required for propose_issue."`
}

func (p pass) readFeedback(ctx context.Context) ([]brief.Piece, error) {
	talk, err := p.reader(p.r, p.it).Pull(ctx, p.it.Number)
	pieces := talk.Open().Pieces
	if len(pieces) > maxFeedback {
		urgent := func(piece brief.Piece) bool { return piece.Asks || piece.Finding == work.Must }
		rest := slices.DeleteFunc(slices.Clone(pieces), urgent)
		pieces = slices.DeleteFunc(pieces, func(piece brief.Piece) bool { return !urgent(piece) })
		pieces = append(pieces, rest...)[:maxFeedback]
	}
	return pieces, err
}

func feedbackForPrompt(pieces []brief.Piece) (all []prompt.Feedback) {
	for _, piece := range pieces {
		told := prompt.Feedback{ID: piece.ID, Place: piece.Place, Severity: piece.Finding, Comments: piece.Remarks}
		if piece.ThreadID != 0 {
			told.Comments = firstAndNewest(piece.Remarks)
		}
		all = append(all, told)
	}
	return all
}

func reviewersOf(answered []brief.Piece) (logins []string) {
	for _, piece := range answered {
		if piece.Review && !piece.Author.Bot {
			logins = append(logins, piece.Author.Login)
		}
	}
	return logins
}
