package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

// decision is what became of a step's request. It is zero until one is made.
type decision struct {
	Status work.RequestStatus `json:"status"`
	By     string             `json:"by"`
	Note   string             `json:"note"`
}

// handOver puts what a step wrote or asks before a person, and then on the issue, as the step says.
func (t *turn) handOver(step workflow.Step) (work.Outcome, error) {
	p := performed{step: step, result: t.course.Results[step.Name]}
	key := fmt.Sprintf("step-%s-%d", step.Name, p.result.Turns)
	if step.Approve || step.Kind == workflow.Approve {
		decided, err := flow.Step(t.r, "decision", t.readDecision(key))
		switch {
		case err != nil:
			return work.Outcome{}, err
		case decided.Status == "":
			request, err := flow.Step(t.r, "request", t.request(step, key))
			if err == nil && t.r.Config.Approval.OnGitHub {
				err = t.showOnIssue(step, request)
			}
			return work.Ask(request, request.Summary), err
		case decided.Status != work.RequestApproved:
			return t.rejected(p, decided)
		}
		p.result.By, p.result.Note = decided.By, decided.Note
		if step.Kind == workflow.Approve {
			p.result.Summary = "" // of a rejection that this overrules
		}
	}
	p.result.State = workflow.Done
	if step.Post {
		p.err = t.postDocument(step, key, p.result)
	}
	return t.settle(p)
}

func (t *turn) showOnIssue(step workflow.Step, request work.Request) error {
	var code work.ChangeSummary
	if err := json.Unmarshal(request.Payload, &code); err != nil {
		return fmt.Errorf("decode the request of step %s: %w", step.Name, err)
	}
	return t.Poster.StepRequest(t.r, t.it, step.Name, request, !binaryChange.MatchString(code.Patch))
}

// binaryChange matches what git writes in place of the lines of a file that is not text.
var binaryChange = regexp.MustCompile(`(?m)^(Binary files |GIT binary patch)`)

// postDocument posts a step's document. If the issue already shows it word for word, from its approval, it posts a link instead.
func (t *turn) postDocument(step workflow.Step, key string, result workflow.Result) error {
	writer, err := t.DB.Author(t.r.Context(), t.it.ID, key)
	if err != nil {
		return err
	}
	text := post.Document(result.Document, writer, result.By)
	if step.Approve && t.r.Config.Approval.OnGitHub {
		shownAt, err := flow.Step(t.r, "shown-at", func(ctx context.Context) (string, error) {
			shown, _, err := t.Poster.LastShown(ctx, t.it)
			if shown.Key != key || !shown.Whole || shown.Edited() {
				return "", err
			}
			return shown.URL, err
		})
		if err != nil {
			return err
		}
		if shownAt != "" {
			text = post.DocumentApproved(shownAt, writer, result.By)
		}
	}
	_, err = t.Poster.Comment(t.r, t.it, key, post.WithNote(text, result.Note))
	return err
}

func (t *turn) readDecision(key string) func(context.Context) (decision, error) {
	return func(ctx context.Context) (decision, error) {
		request, err := t.DB.GetApprovalByKey(ctx, t.it.ID, key)
		if db.Missing(err) {
			return decision{}, nil
		}
		return decision{Status: request.Status, By: request.DecidedBy, Note: request.Note}, err
	}
}

// rejected has a rejected document written again, as a draft is. For an approve step, a rejection is the step's failure.
func (t *turn) rejected(p performed, decided decision) (work.Outcome, error) {
	p.result.State, p.result.Failure = workflow.Pending, work.Sentence("It was rejected by "+decided.By+": "+decided.Note)
	if p.step.Kind == workflow.Approve {
		return t.settle(p)
	}
	t.course.Record(p.step, p.result)
	return t.saveAndGoOn("")
}

// request shows a step's document, or else its question with all that the workflow has made so far.
func (t *turn) request(step workflow.Step, key string) func(context.Context) (work.Request, error) {
	return func(ctx context.Context) (request work.Request, err error) {
		own := t.course.Results[step.Name]
		request = work.Request{
			Kind: work.StepRequest, Key: key, TTL: step.Timeout, Payload: []byte("{}"),
			Summary: fmt.Sprintf("Step %s: %s", step.Name, work.Shorten(step.Text, 1500)),
		}
		if step.Kind == workflow.Ask {
			request.Summary = post.Blocks(fmt.Sprintf("Step %s: %s", step.Name, own.Summary), t.failureWarnings())
			request.Body = post.Blocks(own.Summary, t.failureWarnings(), own.Document)
			return request, nil
		}
		earlier := ""
		if own.Summary != "" {
			earlier = "⚠️ This was asked before. " + own.Summary
		}
		request.Summary = post.Blocks(request.Summary, earlier, t.failureWarnings())
		kept, err := t.Editor.Stored(ctx, t.it)
		if err != nil {
			return request, err
		}
		patch, err := t.patch(ctx, kept, 1<<20)
		if err != nil {
			return request, err
		}
		request.Body = post.Blocks(step.Text, earlier, t.resultsText())
		if kept.SHA != "" {
			text := post.Blocks(request.Body, "## The change", kept.Summary, post.Checks(kept.Verdict))
			request.Body = post.Blocks(text, markdown.Code(patch, "diff"))
			request.Payload, err = json.Marshal(work.ChangeSummary{
				Base: kept.Base, SHA: kept.SHA, Reasons: kept.Asks, Paths: kept.AskPaths, Patch: patch, Text: text,
			})
		}
		return request, err
	}
}
