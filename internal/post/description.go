package post

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// Description is the whole post that describes an issue's pull request.
func (p *Poster) Description(issue work.Item, d work.Description) string {
	return p.Body(issue, string(issue.Kind), description(d))
}

// Heading is a pull request's title and description.
type Heading struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}

// Redescribe is a step that changes factory's part of a pull request's title and description
// from old to next, and leaves what people have written there.
func (p *Poster) Redescribe(r *flow.Run, it work.Item, old, next Heading) error {
	repo := p.repo(it)
	var title, body string
	_, err := Once(r, "describe", Write[bool]{
		Repo: repo, Idempotent: true,
		Look: func(ctx context.Context) (bool, bool, error) {
			pull, err := repo.Pull(ctx, it.Number)
			title = pull.Title
			if title == p.masker.Mask(old.Title) {
				title = p.masker.Mask(next.Title)
			}
			var changed bool
			body, changed = markdown.Rewrite(pull.Body, old.Body, next.Body)
			return true, !changed && title == pull.Title || !pull.Open, err
		},
		Send: func(ctx context.Context) (bool, error) { return true, repo.Describe(ctx, it.Number, title, body) },
	})
	return err
}

func description(d work.Description) string {
	// First, so that it survives in a description that is cut.
	blocks := []string{fmt.Sprintf("Closes #%d.", d.Issue), markdown.Defuse(work.Shorten(d.Summary, 40000))}
	if d.Issue != 0 || d.Amended {
		blocks = append(blocks, markdown.Defuse(criteria(d)))
	}
	for _, proof := range d.Proofs {
		lead := "**Proof.** "
		if d.Pushes > 1 || d.Issue == 0 {
			lead = fmt.Sprintf("**Proof of commit %.7s alone.** ", proof.SHA)
		}
		blocks = append(blocks, markdown.Defuse(lead+proof.Sentence()))
	}
	if d.Verdict.SHA != "" {
		blocks = append(blocks, "## Checks", Checks(d.Verdict))
	}
	blocks = append(blocks, steps(d), writtenBy(d))
	if d.Issue == 0 {
		blocks[0] = "" // there is no issue to close
		if Blocks(blocks...) != "" {
			blocks[0] = "# Since this was opened\n\nWhere the text above differs from this, it is out of date."
		}
	}
	return Blocks(blocks...)
}

// writtenBy is empty for a pull request of release 1, whose first commit has no agent on record.
func writtenBy(d work.Description) string {
	if len(d.Agents) == 0 || d.Issue == 0 {
		return ""
	}
	var names []string
	for _, agent := range d.Agents {
		names = append(names, agent.Title())
	}
	return "_Written by " + strings.Join(names, " and ") + "._"
}

var heading = regexp.MustCompile(`(?m)^#{1,6} .+$`)

// WithinTemplate returns a summary that follows the repository's template. The agent
// is asked to fill it in; a summary that does not goes under its first heading.
func WithinTemplate(template, summary string) string {
	first := heading.FindStringIndex(template)
	if first == nil || strings.Contains(summary, strings.TrimSpace(template[first[0]:first[1]])) {
		return summary
	}
	return Blocks(template[:first[1]], summary, template[first[1]:])
}

// criteria lists every criterion, so that one without evidence stands out.
// None is ticked, since the evidence may say that it could not be verified.
func criteria(d work.Description) string {
	var list strings.Builder
	for _, entry := range d.Criteria {
		fmt.Fprintf(&list, "- %s\n  - %s\n", work.Line(entry.Criterion), cmp.Or(work.Line(entry.How), "**No evidence was given.**"))
	}
	switch {
	case list.Len() == 0:
		return ""
	case d.Amended:
		return Blocks("## Acceptance criteria", "These were amended to follow what a maintainer said. The approved ones are on the issue.", list.String())
	}
	return Blocks("## Acceptance criteria", list.String())
}
