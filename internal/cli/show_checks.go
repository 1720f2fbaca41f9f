package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// checksText lists the commands, and how those failed whose latest run did.
func checksText(checks []view.Check) string {
	parts := []string{table("", checks, func(check view.Check) []string {
		verdict := map[bool]string{true: "passed", false: "failed"}[check.Passed]
		return []string{check.Where(), verdict, fmt.Sprintf("%.7s", check.SHA), work.Shorten(check.Command, 80)}
	})}
	for i, check := range checks {
		again := slices.ContainsFunc(checks[i+1:], func(later view.Check) bool { return later.Command == check.Command && later.Purpose != "proof" })
		if !check.Passed && !again && check.Purpose != "proof" {
			parts = append(parts, failureText(check))
		}
	}
	return strings.Join(parts, "\n")
}

func failureText(check view.Check) string {
	failure := check.Failure
	if failure == nil { // release 1 stored only the output
		return fmt.Sprintf("$ %s\n%s\n", check.Command, strings.TrimSpace(check.Output))
	}
	lines := []string{"$ " + failure.Command}
	for _, test := range failure.Tests.First {
		lines = append(lines, "Failing: "+test)
	}
	if more := failure.Tests.More(); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.TrimSpace(strings.Join(append(lines, failure.Output), "\n")) + "\n[" + failure.Ending() + "]\n"
}

func verdictText(verdict work.Verdict) string {
	var lines []string
	if verdict.Setup != nil {
		lines = append(lines, "The setup command "+verdict.Setup.Sentence())
	}
	for _, check := range verdict.Checks {
		lines = append(lines, check.Sentence())
	}
	return strings.TrimSpace(strings.Join(slices.Concat(lines, verdict.Remarks(), []string{verdict.Proof.Sentence()}), "\n"))
}

func outlookText(outlook view.Outlook) string {
	switch {
	case outlook.BaselinePending:
		return "Setup and the checks are still running there."
	case outlook.Baseline != nil:
		return strings.Join(outlook.Baseline.Caveats(), "\n")
	}
	return ""
}
