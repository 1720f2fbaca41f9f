package post

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// BranchStep names the step that chooses the pull request's branch.
const BranchStep = "branch"

// Branch is the result of BranchStep.
type Branch struct {
	Name  string   `json:"name"`
	Taken []string `json:"taken"` // the names that were tried first
}

// PullRequest is a step that opens the item's pull request. The body is defused Markdown.
func (p *Poster) PullRequest(r *flow.Run, it work.Item, pull github.NewPull) (Link, error) {
	repo := p.hub.Repo(it.Repo.ID, it.Repo.Name)
	pull.Title, pull.Body = p.masker.Mask(pull.Title), p.Body(it, string(it.Kind), pull.Body)
	return Once(r, "open-pr", Write[Link]{
		Repo:       repo,
		Idempotent: true, // GitHub refuses a second one, and the next try finds the first
		Look: func(ctx context.Context) (Link, bool, error) {
			opened, found, err := repo.PullByHead(ctx, pull.Head)
			return Link{Number: opened.Number, URL: opened.URL}, found && !opened.CreatedAt.Before(it.TriggeredAt), err
		},
		Send: func(ctx context.Context) (Link, error) {
			opened, err := repo.CreatePull(ctx, pull)
			return Link{Number: opened.Number, URL: opened.URL}, err
		},
	}, flow.Policy{
		Tries: 5, Retry: work.Afresh,
		Otherwise: work.Reason{Code: "pull_request_refused", Next: "Mend that, then run `factory retry {id}`."},
	})
}

// Change is what a pull request's description is made from.
type Change struct {
	Issue    int
	Template string // the repository's, without its comments
	Summary  string
	Criteria []string
	Evidence []work.Evidence
	Verdict  work.Verdict
}

// PullRequest renders a pull request's description.
func PullRequest(change Change) string {
	return Blocks(
		// First, so that it survives in a description that is cut.
		fmt.Sprintf("Closes #%d.", change.Issue),
		markdown.Defuse(withinTemplate(change.Template, work.Shorten(change.Summary, 30000))),
		markdown.Defuse(criteria(change.Criteria, change.Evidence)),
		proof(change.Verdict.Proof),
		"## Checks", Checks(change.Verdict),
	)
}

var heading = regexp.MustCompile(`(?m)^#{1,6} .+$`)

// withinTemplate returns a summary that follows the template. Claude is asked
// to fill it in; a summary that does not goes under its first heading.
func withinTemplate(template, summary string) string {
	first := heading.FindStringIndex(template)
	if first == nil || strings.Contains(summary, strings.TrimSpace(template[first[0]:first[1]])) {
		return summary
	}
	return Blocks(template[:first[1]], summary, template[first[1]:])
}

// criteria lists every approved criterion, so that one without evidence stands out.
// None is ticked, since the evidence may say that it could not be verified.
func criteria(approved []string, evidence []work.Evidence) string {
	how := matchEvidence(approved, evidence)
	var list strings.Builder
	for i, criterion := range approved {
		fmt.Fprintf(&list, "- %s\n  - %s\n", work.Line(criterion), cmp.Or(work.Line(how[i]), "**No evidence was given.**"))
	}
	if list.Len() == 0 {
		return ""
	}
	return "## Acceptance criteria\n\n" + list.String()
}

// matchEvidence pairs by wording, and by position what was reworded if the counts agree.
func matchEvidence(approved []string, evidence []work.Evidence) []string {
	plain := func(text string) string { return strings.Trim(strings.ToLower(work.Line(text)), "0123456789. ") }
	how, used := make([]string, len(approved)), make([]bool, len(evidence))
	for i, criterion := range approved {
		for j, entry := range evidence {
			if !used[j] && plain(entry.Criterion) == plain(criterion) {
				how[i], used[j] = entry.How, true
				break
			}
		}
	}
	for i := range approved {
		if len(evidence) == len(approved) && how[i] == "" && !used[i] {
			how[i] = evidence[i].How
		}
	}
	return how
}
