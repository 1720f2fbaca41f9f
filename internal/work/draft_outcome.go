package work

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// DraftOutcome is what a draft proposes to do about its issue. Empty means a change.
type DraftOutcome string

// The outcomes of a draft.
const (
	DraftChange    DraftOutcome = "change"
	DraftAnswer    DraftOutcome = "answer"
	DraftNeedsInfo DraftOutcome = "needs_info"
	DraftSplit     DraftOutcome = "split"
)

// Values lists the outcomes for a schema.
func (DraftOutcome) Values() []string {
	return []string{string(DraftChange), string(DraftAnswer), string(DraftNeedsInfo), string(DraftSplit)}
}

// Part is one of the issues into which a draft splits its own.
type Part struct {
	Title string `json:"title" jsonschema:"The title of the new issue."`
	Body  string `json:"body" jsonschema:"Markdown that makes sense without the other parts."`
	After []int  `json:"after,omitempty" jsonschema:"The parts that have to be merged first, by their place in the list. The first part is 1."`
}

// The limits of a split, within which all of it fits into one comment on GitHub.
const (
	MaxParts     = 10
	maxPartTitle = 200
	maxPartBody  = 5000
)

// IsChange reports whether the draft is requirements to implement.
func (d Draft) IsChange() bool { return d.Outcome == "" || d.Outcome == DraftChange }

// Effect tells the approver what the draft is, and what approving it does. It is empty for a change.
func (d Draft) Effect() string {
	switch d.Outcome {
	case DraftAnswer:
		return "This is an answer. Approving posts it on the issue, and no code is changed."
	case DraftNeedsInfo:
		return "This asks for more information. Approving posts it on the issue, and no code is changed."
	case DraftSplit:
		return fmt.Sprintf("This splits the issue. Approving files %d new issues, and each gets a draft of its own to approve.", len(d.Parts))
	}
	return ""
}

// Check returns an error if the draft's parts could not be filed. A schema cannot express these rules.
func (d Draft) Check() error {
	switch {
	case d.Outcome != DraftSplit && len(d.Parts) > 0:
		return errors.New("the draft has parts, but its outcome is not split")
	case d.Outcome == DraftSplit && (len(d.Parts) < 2 || len(d.Parts) > MaxParts):
		return fmt.Errorf("a split has 2 to %d parts, and this one has %d", MaxParts, len(d.Parts))
	}
	for i, part := range d.Parts {
		switch {
		case Line(part.Title) == "" || utf8.RuneCountInString(part.Title) > maxPartTitle:
			return fmt.Errorf("part %d needs a title of 1 to %d characters", i+1, maxPartTitle)
		case utf8.RuneCountInString(part.Body) > maxPartBody:
			return fmt.Errorf("the body of part %d is over the limit of %d characters", i+1, maxPartBody)
		}
		for _, earlier := range part.After {
			if earlier < 1 || earlier > len(d.Parts) {
				return fmt.Errorf("part %d comes after part %d, but the parts are numbered from 1 to %d", i+1, earlier, len(d.Parts))
			}
		}
	}
	if order := d.FilingOrder(); len(order) < len(d.Parts) {
		var stuck []int
		for place := 1; place <= len(d.Parts); place++ {
			if !slices.Contains(order, place) {
				stuck = append(stuck, place)
			}
		}
		return fmt.Errorf("`after` goes in a circle, so %s could never start", partNames(stuck))
	}
	return nil
}

// FilingOrder lists the places of the parts, each after those that it depends on.
// It leaves out the parts that wait, directly or not, on a circle.
func (d Draft) FilingOrder() (order []int) {
	unfiled := func(place int) bool { return !slices.Contains(order, place) }
	for range d.Parts {
		for i, part := range d.Parts {
			if unfiled(i+1) && !slices.ContainsFunc(part.After, unfiled) {
				order = append(order, i+1)
				break
			}
		}
	}
	return order
}

// Start says when work on the part begins.
func (p Part) Start() string {
	if len(p.After) == 0 {
		return "It starts at once."
	}
	return "It starts after " + partNames(p.After) + "."
}

func partNames(places []int) string {
	var names []string
	for _, place := range slices.Compact(slices.Sorted(slices.Values(places))) {
		names = append(names, "part "+strconv.Itoa(place))
	}
	return strings.Join(names, " and ")
}

// framed puts the effect of approving above the text, and the parts below it. A change gets no frame.
func (d Draft) framed(text string) string {
	if d.IsChange() {
		return text
	}
	sections := []string{"**" + d.Effect() + "**\n", text}
	for i, part := range d.Parts {
		sections = append(sections, fmt.Sprintf("## Part %d: %s\n\n_%s_\n\n%s\n", i+1, Line(part.Title), part.Start(), strings.TrimSpace(part.Body)))
	}
	return strings.Join(sections, "\n")
}

// framedSummary is framed for a chat message.
func (d Draft) framedSummary(summary string) string {
	if d.IsChange() {
		return summary
	}
	lines := []string{d.Effect(), "", summary}
	for i, part := range d.Parts {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, Line(part.Title)))
	}
	return strings.Join(lines, "\n")
}

// Reply is the draft as the readers get it: without what only its approver has to know.
func (d Draft) Reply() string {
	d.Outcome, d.Parts = "", nil
	return d.Text()
}
