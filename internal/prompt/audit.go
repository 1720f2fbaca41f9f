package prompt

import (
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// Audit is the input of an audit.
type Audit struct {
	Since, Until string
	Language     string
	Repo         Text // where proposals are filed, if anywhere
	MaxRecords   int  // in one section
	MaxProposals int

	Settings   Records
	Costs      Records
	Outcomes   Records
	Pulls      Records
	Rejections Records
	Stops      Records
	Commands   Records
	Skipped    Records
	Jobs       Records
	Earlier    Records
}

// Render writes the prompt.
func (in Audit) Render() (string, error) { return render("audit.md", in) }

// Records are short untrusted texts that share a fence.
type Records []Text

// Lines cleans each record by itself, so that none can hide another, and gives it one line.
func (records Records) Lines() string {
	lines := make([]string, len(records))
	for i, record := range records {
		lines[i] = "- " + work.Shorten(work.Line(Clean(string(record))), 700)
	}
	return strings.Join(lines, "\n")
}
