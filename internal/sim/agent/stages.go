package agent

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/sim/model"
)

// script returns the turns of a run: a look around, the stage's edits, a run of
// the sample's tests if anything was edited, and the reply.
func script(f flags, s *session) []turn {
	t := taskFor(s.Title)
	var plan string
	var edits []edit
	var last turn
	switch f.stage {
	case model.Requirements:
		last = requirements(t.revised(s.Rejected))
	case model.Implement:
		plan, edits = t.Plan, t.Edits
		last = reply(t.Done, implementReply{done(t.Done, t.Subject), t.Criteria})
	case model.Ask:
		last = reply(t.Summary, report{Summary: t.Summary, Markdown: t.Draft})
	case model.Review:
		last = review(t, s.Comments)
	case model.Fix:
		edits, last = fix(t, s.Comments)
	case model.Repair:
		edits, last = repair(t)
	default:
		last = audit()
	}

	turns := []turn{list()}
	for _, path := range []string{"README.md", "greet.sh"} {
		if exists(path) {
			turns = append(turns, read(path))
		}
	}
	for _, e := range edits {
		turns = append(turns, e.turn().saying(plan))
		plan = ""
	}
	turns = append(turns, heed(f.stage, s.Messages)...)
	if len(edits) > 0 && exists("test.sh") && slices.Contains(f.tools, "Bash") {
		turns = append(turns, shell("sh test.sh"))
	}
	return append(turns, last)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func done(summary, subject string) change {
	return change{Outcome: "done", Summary: summary, Subject: subject}
}

func requirements(t task) turn {
	out := requirementsReply{
		report:    report{Summary: t.Summary, Markdown: t.Draft},
		Diagrams:  []drawing{{Name: "flow", XML: diagram(t.Flow)}},
		Questions: append([]string{}, t.Questions...),
	}
	for _, c := range t.Criteria {
		out.Criteria = append(out.Criteria, c.Criterion)
	}
	return reply(out.Summary, out)
}

func review(t task, comments []int64) turn {
	out := reviewReply{Summary: t.Review, Findings: []finding{}, Threads: []verdict{}}
	source, _ := os.ReadFile("greet.sh") // without it there is nothing to remark on
	if above, _, found := strings.Cut(string(source), t.Nit.At); found && t.Nit.At != "" {
		at := strings.Count(above, "\n") + 1
		out.Findings = []finding{{Path: "greet.sh", Line: at, EndLine: at, Severity: "nit", Message: t.Nit.Message}}
	}
	for _, id := range comments {
		out.Threads = append(out.Threads, verdict{ID: id, Resolved: true, Reply: "The latest commit settles this."})
	}
	return reply(out.Summary, out)
}

func fix(t task, comments []int64) ([]edit, turn) {
	note := noteFor(t.Title, "Review feedback was received.")
	out := fixReply{done("The feedback is recorded in `"+note.Path+"`.", "Record the review feedback"), []answer{}}
	for _, id := range comments {
		out.Replies = append(out.Replies, answer{ID: id, Decision: "fixed", Body: "Recorded in `" + note.Path + "`."})
	}
	return []edit{note}, reply(out.Summary, out)
}

func repair(t task) ([]edit, turn) {
	edits := keepBothSides()
	out := done("The conflict is resolved by keeping both sides.", "Resolve the conflict with the base branch")
	if len(edits) == 0 {
		note := noteFor(t.Title, "A check failed.")
		edits, out = []edit{note}, done("The failed check is recorded in `"+note.Path+"`.", "Record the failed check")
	}
	return edits, reply(out.Summary, out)
}

var conflictMarker = regexp.MustCompile(`(?m)^([<>|]{7} .*|={7})\n`)

// keepBothSides returns the edits that remove the markers from conflicted files.
func keepBothSides() []edit {
	var edits []edit
	_ = filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil // what cannot be read is left as it is
		}
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "\n>>>>>>> ") {
			edits = append(edits, edit{Path: path, After: conflictMarker.ReplaceAllString(string(data), "")})
		}
		return nil
	})
	return edits
}

func audit() turn {
	out := auditReply{
		report: report{
			Summary: "The scripted audit has one proposal.",
			Markdown: "## Findings\n\nThis report comes from the scripted agent, which does not study the records. " +
				"Claude would look here for repeated failures, rejected drafts and costly runs.\n",
		},
		Proposals: []proposal{{
			Title: "Explain in the README how to add a test",
			Body:  "A short section on where tests go and how to run them would help every later change to come with one.",
		}},
	}
	return reply(out.Summary, out)
}
