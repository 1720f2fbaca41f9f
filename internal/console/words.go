package console

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// stepWords says what factory's own steps do. A step that is only bookkeeping has no words, and is not shown.
var stepWords = map[string]string{
	"brief": "Read the conversation", "image": "Fetch an attachment", "draft": "Draft the requirements", "baseline": "Check the base",
	"post-issue-draft": "Post the draft", "post-issue-approved": "Post the requirements",
	"edit": "Edit the code", "check": "Run the checks", "base-check": "Check the base", "verdict": "Judge the commit",
	"recheck": "Run the checks",
	"push":    "Push the commit", "open-pr": "Open the pull request", "description": "Write the description",
	"feedback": "Read the feedback", "logs": "Read CI's logs", "conflicts": "Merge the base", "post-pr_fix-reply": "Reply",
	"read": "Review the code", "post-review": "Post the review", "post-verdict": "Post the outcome", "resolve": "Resolve a thread",
	"records": "Read the records", "repository": "Read a repository", "report": "Write the report", "file-issue": "File the issue",
	"write": "Write a document", "run": "Run the command", "try": "Run a command", "sleep": "Wait", "post": "Post on GitHub",

	"begin": "", "order": "", "kept-work": "", "branch": "", "look-for-pr": "", "look-ahead": "", "still-open": "", "send-back": "",
	"change-request": "", "shown-at": "", "described": "", "target": "", "source": "", "pull": "", "split": "", "record": "", "ask": "", "proposal": "",
	"course": "", "plan": "", "work-so-far": "", "implemented": "", "settle": "", "decision": "", "request": "", "heard": "",
	"old-verdict": "",
}

// stepCount matches the numbers that tell the runs of one step apart.
var stepCount = regexp.MustCompile(`^again-\d+-|-\d+$`)

// stepsWithID are the steps whose names go on with an id.
var stepsWithID = []string{"resolve", "ask", "proposal", "write", "try", "heard"}

// stepName is a step in a person's words, or "" if it is not worth a line.
func stepName(step view.TimedStep) string {
	name := stepCount.ReplaceAllString(step.Name, "")
	kind, _, _ := strings.Cut(name, "-")
	if slices.Contains(stepsWithID, kind) || strings.HasPrefix(name, "post-step-") {
		name = kind
	}
	if said, known := stepWords[name]; known && (said != "" || !step.Failed && step.Model == "") {
		return said
	}
	return capitalise(spaced(name))
}

// A remedy names commands, since it is also read in terminals and messages.
var commandWords = []struct {
	command *regexp.Regexp
	control string
}{
	{regexp.MustCompile("([Rr])un `factory retry \\d+ --note TEXT`"), "${1}etry with a note"},
	{regexp.MustCompile("([Rr])un `factory retry \\d+`"), "${1}etry"},
	{regexp.MustCompile("then `factory retry \\d+`"), "then retry"},
	{regexp.MustCompile("`factory retry \\d+ --note TEXT`"), "A retry with a note"},
	{regexp.MustCompile("`factory retry \\d+`"), "Retrying"},
	{regexp.MustCompile("With `--note TEXT`"), "With a note"},
	{regexp.MustCompile("`factory cancel \\d+`"), "cancelling"},
	{regexp.MustCompile("`factory diff \\d+`"), "the Changes tab"},
	{regexp.MustCompile("`factory logs \\d+`"), "the transcript"},
	{regexp.MustCompile("\\. `factory show \\d+`"), ". This page"},
	{regexp.MustCompile("`factory show \\d+`"), "the timeline"},
}

// onPage words a remedy for a page that has the controls for it.
func onPage(remedy string) string {
	for _, w := range commandWords {
		remedy = w.command.ReplaceAllString(remedy, w.control)
	}
	return remedy
}

// ciState is an outcome of CI for a reader.
type ciState struct{ Tone, Name, Why string }

func ciOf(pull view.Pull) ciState {
	if pull.State == "open" && pull.CISHA != pull.HeadSHA || pull.CI == "" {
		return ciState{"quiet", "Not read", "factory has not read the checks of this commit."}
	}
	blocked := func(tone, name string, code work.BlockerCode) ciState {
		return ciState{tone, name, work.Blocker{Code: code, Names: pull.CIChecks}.Why()}
	}
	return map[string]ciState{
		"passed":         {"good", "Passed", "Every check on GitHub has passed."},
		"none":           {"quiet", "None", "GitHub reports no check."},
		"unreadable":     {"asks", "Unknown", "The token may not read the checks."},
		"pending":        blocked("busy", "Running", work.CIRunning),
		"failed":         blocked("bad", "Failed", work.CIFailed),
		"failed_on_base": blocked("bad", "Failed", work.CIFailedOnBase),
		"mended_on_base": blocked("bad", "Failed", work.CIMendedOnBase),
		"timed_out":      blocked("bad", "Timed out", work.CITimedOut),
		"cancelled":      blocked("asks", "Cancelled", work.CICancelled),
		"awaiting":       blocked("asks", "Waiting", work.CIAwaitsPerson),
		"missing":        blocked("asks", "Missing", work.CheckMissing),
	}[pull.CI]
}

// withoutJargon words the handing in of a result, which a transcript records as a call of a tool.
func withoutJargon(e view.Entry) view.Entry {
	switch {
	case e.Kind == "tool_call" && strings.HasPrefix(cmp.Or(e.Tool, e.Summary), work.ReplyTool):
		e.Tool, e.Summary = "Result", "handed to factory"
	case e.Kind == "tool_result" && e.Tool == work.ReplyTool:
		e.Text = "Taken."
	}
	return e
}
