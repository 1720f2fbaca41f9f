package post

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// Signoff is who approved a draft, and what they added to it.
type Signoff struct {
	Drafter  work.Agent
	By, Note string
	Edits    string // a diff
}

func (s Signoff) credit() string {
	if s.Edits != "" {
		return markdown.Defuse("_Drafted by " + s.Drafter.Title() + ", then edited and approved by " + work.Line(s.By) + "._")
	}
	return markdown.Defuse("_Drafted by " + s.Drafter.Title() + " and approved by " + work.Line(s.By) + "._")
}

var approvedAbove = map[work.DraftOutcome]string{
	work.DraftAnswer:    "[The answer above](%s) is approved.",
	work.DraftNeedsInfo: "Please reply to [the questions above](%s).",
	work.DraftSplit:     "[The split above](%s) is approved.",
}

// Conclusion renders an approved draft that is no change. filed has the issues of a split's parts, by their place.
// A draft that the issue shows already, at shownAt, is linked and not repeated.
func Conclusion(draft work.Draft, shownAt string, signoff Signoff, filed map[int]int) string {
	blocks, drawings := []string{markdown.Defuse(draft.Reply())}, diagrams(draft)
	if shownAt != "" {
		blocks, drawings = []string{fmt.Sprintf(approvedAbove[draft.Outcome], shownAt)}, ""
	}
	if len(draft.Parts) > 0 {
		var list strings.Builder
		for _, place := range draft.FilingOrder() {
			fmt.Fprintf(&list, "- #%d", filed[place])
			if after := issueNumbers(draft.Parts[place-1].After, filed); after != "" {
				list.WriteString(", after " + after)
			}
			list.WriteString("\n")
		}
		blocks = append(blocks, "## The parts", list.String())
	}
	if signoff.Note != "" {
		blocks = append(blocks, "## Note from the approver", markdown.Defuse(signoff.Note))
	}
	return Blocks(append(blocks, signoff.credit(), drawings)...)
}

func issueNumbers(places []int, filed map[int]int) string {
	var numbers []string
	for _, place := range slices.Compact(slices.Sorted(slices.Values(places))) {
		numbers = append(numbers, fmt.Sprintf("#%d", filed[place]))
	}
	return strings.Join(numbers, ", ")
}

// PartText renders the body of a part's issue. Its "Blocked by" line is what keeps a split in order.
func PartText(whole int, part work.Part, signoff Signoff, filed map[int]int) string {
	blocks := []string{fmt.Sprintf("Part of #%d.", whole)}
	if len(part.After) > 0 {
		blocks = append(blocks, "Blocked by "+issueNumbers(part.After, filed))
	}
	note := signoff.Note
	if len(prompt.Blockers(prompt.Text(note))) > 0 { // as prose, it would hold up every part
		note = markdown.Code(strings.TrimSpace(note), "")
	}
	blocks = append(blocks, markdown.Defuse(part.Body), binding(note))
	if signoff.Edits != "" {
		blocks = append(blocks, "## What the approver changed in the split, which wins where they differ", markdown.Code(signoff.Edits, "diff"))
	}
	return Blocks(append(blocks, signoff.credit())...)
}

// Part is the steps that file a part of the item's issue, and make it a sub-issue.
func (p *Poster) Part(r *flow.Run, it work.Item, place int, title, text string) (github.Issue, error) {
	repo, kind := p.repo(it), fmt.Sprintf("issue-part-%d-%d", it.Attempt, place)
	issue, err := Once(r, fmt.Sprintf("file-part-%d", place), Write[github.Issue]{
		Repo: repo, Still: StillOpen(repo, it.Number),
		Look: func(ctx context.Context) (github.Issue, bool, error) { return findIssue(ctx, repo, it, kind) },
		Send: func(ctx context.Context) (github.Issue, error) {
			return repo.CreateIssue(ctx, github.NewIssue{
				Title: cmp.Or(p.masker.Mask(markdown.DefuseTitle(title, 0)), fmt.Sprintf("Part %d", place)), Body: p.Body(it, kind, text),
			})
		},
	})
	if err != nil {
		return issue, err
	}
	// Where GitHub has no sub-issues, or will not take this one, the two issues still mention each other.
	_, err = Once(r, fmt.Sprintf("attach-part-%d", place), Write[bool]{
		Repo: repo, Idempotent: true,
		Look: func(ctx context.Context) (attached, over bool, err error) {
			if attached, err = repo.HasSubIssue(ctx, it.Number, issue.Number); github.Denied(err) {
				return false, true, nil
			}
			return attached, attached, err
		},
		Send: func(ctx context.Context) (bool, error) {
			err := repo.AddSubIssue(ctx, it.Number, issue.Number)
			if github.Denied(err) || github.Invalid(err) {
				r.Log.Warn("A part was not made a sub-issue", "issue", issue.URL, "error", err)
				return false, nil
			}
			return true, err
		},
	})
	return issue, err
}
