package post

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// Status is what a status comment is made from.
type Status struct {
	Item     work.Item
	Standing work.Standing
	// DecidesHere says that the request that waits can be answered in a comment.
	DecidesHere bool

	// The rest is shown only in a private repository.
	Private       bool
	CostUSD       float64
	CostEstimated bool
	ConsoleURL    string
}

// Render is the comment's text.
func (s Status) Render() string {
	why, next := s.Standing.Why, s.Standing.Next
	if !s.Private {
		why, next = publicWords(s.Standing)
	}
	if s.DecidesHere {
		next = "Answer `/factory approve`, or `/factory reject` and the reason."
	}
	var facts []string
	if s.Item.Kind == work.Issue && s.Item.PRNumber != 0 {
		facts = append(facts, fmt.Sprintf("Pull request #%d", s.Item.PRNumber))
	}
	if s.Private && s.CostUSD > 0 {
		cost := fmt.Sprintf("$%.2f so far", s.CostUSD)
		if s.CostEstimated {
			cost = "About " + cost
		}
		facts = append(facts, cost)
	}
	if s.Private && s.ConsoleURL != "" {
		facts = append(facts, fmt.Sprintf("[Open in the Console](%s/items/%d)", strings.TrimRight(s.ConsoleURL, "/"), s.Item.ID))
	}
	return Blocks(statusLine("factory:", s.Standing.Headline), statusLine("Why:", why), statusLine("Next:", next),
		strings.Join(facts, " · "), "_factory keeps this comment up to date._")
}

var commandWord = regexp.MustCompile(`(?i)(\s/)(factory)`)

// statusLine puts text on one line behind a heading, where nothing in it reads as a command.
func statusLine(heading, text string) string {
	if text = work.Shorten(work.Line(text), 1000); text == "" {
		return ""
	}
	return commandWord.ReplaceAllString(markdown.Defuse("**"+heading+"** "+text), "$1\u2060$2")
}

// publicWords keeps only the sentences that factory made from what GitHub shows anyway. The
// reason for a stop or a wait is free text, which can hold an amount, a host or a path.
func publicWords(s work.Standing) (why, next string) {
	aboutPull := s.ItemID == 0 && s.Cause != "" && s.Cause != string(work.Unreadable)
	switch {
	case aboutPull, s.State == work.StandReady, s.State == work.StandMerged, s.State == work.StandNeedsDecision:
		return s.Why, s.Next
	case s.Blocked() && s.State == work.StandWaiting: // unnamed, since a blocker may be in a private repository
		return "It waits until what blocks it is closed.", "It then starts by itself."
	case s.Blocked():
		return "It is blocked by an issue that in turn waits for this one.", "Remove one of those dependencies."
	case s.State == work.StandNeedsPerson && s.ItemID != 0:
		return "The work has stopped.", fmt.Sprintf("A maintainer can read why with `factory show %d`.", s.ItemID)
	case s.State == work.StandNeedsPerson:
		return "factory cannot take the pull request further.", "A maintainer can read why in factory's Console."
	case s.State == work.StandWaiting:
		return "The work waits, and goes on by itself.", ""
	}
	return "", "" // the headline says it
}
