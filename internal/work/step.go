package work

import (
	"fmt"
	"strings"
)

// StepNote is what a pull request's reader is told of one step of its workflow.
type StepNote struct {
	Name    string `json:"name"`
	Command string `json:"command,omitempty"`
	Summary string `json:"summary,omitempty"`
	By      string `json:"by,omitempty"`      // who approved it
	Failure string `json:"failure,omitempty"` // the workflow went on in spite of it
	SHA     string `json:"sha,omitempty"`     // the pushed commit, if the step saw its very files
	Early   bool   `json:"early,omitempty"`   // it came before any change
}

// Sentence says what the step did. What it found is claimed only of the files that it saw.
func (n StepNote) Sentence(head string) string {
	on := ""
	switch {
	case n.Early:
	case n.SHA == "":
		on = ", on an earlier state of the change"
	case n.SHA != head:
		on = fmt.Sprintf(", on commit %.7s", n.SHA)
	}
	var parts []string
	switch {
	case n.Failure != "":
		parts = append(parts, "⚠️ It did not succeed, and the workflow went on.", Shorten(n.Failure, 500))
	case n.Command != "":
		parts = append(parts, fmt.Sprintf("%s succeeded%s.", Code(Shorten(n.Command, 200)), on))
	case n.By != "":
		parts = append(parts, fmt.Sprintf("Approved by %s%s.", n.By, on))
	}
	return strings.TrimSpace(strings.Join(append(parts, Shorten(n.Summary, 1500)), " "))
}
