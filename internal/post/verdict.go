package post

import (
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// Checks renders what the checks said about a commit, and what they could not see.
func Checks(verdict work.Verdict) string {
	lead := fmt.Sprintf("On commit %s:", verdict.SHA)
	if len(verdict.Checks) == 0 {
		lead = "None is configured, so factory ran none. List commands under `checks` in `.factory.yaml` to have them run."
	}
	var lines []string
	for _, check := range verdict.Checks {
		mark := "⚠️ "
		if check.Result == work.CheckPassed && !check.CutShort && check.Difference == "" {
			mark = "✅ "
		}
		lines = append(lines, mark+check.Sentence())
	}
	for _, remark := range verdict.Remarks() {
		lines = append(lines, "⚠️ "+remark)
	}
	if verdict.Rewritten.Count > 0 {
		lines = append(lines, fmt.Sprintf("The checks rewrote %s, and the commit includes that.", verdict.Rewritten))
	}
	return Blocks(lead, list(lines), differences(verdict))
}

// differences shows the start of what each check prints differently, where it fails with and without the change.
func differences(verdict work.Verdict) string {
	var blocks []string
	for _, check := range verdict.Checks {
		if check.Difference != "" {
			lead := fmt.Sprintf("How %s fails without the change (`-`) and with it (`+`):", work.Code(check.Command))
			blocks = append(blocks, markdown.Defuse(lead), markdown.Code(check.DifferenceStart(), "diff"))
		}
	}
	return Blocks(blocks...)
}

// Caveats renders, under a sentence, what keeps a verdict from being a plain pass. It is empty if nothing does.
func Caveats(lead string, verdict *work.Verdict) string {
	if verdict == nil || len(verdict.Caveats()) == 0 {
		return ""
	}
	return Blocks(lead, list(verdict.Caveats()))
}

func list(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return markdown.Defuse("- " + strings.Join(lines, "\n- "))
}
