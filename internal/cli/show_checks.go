package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// checksText lists the latest run of each command, and the failures that explain where the item stands.
func checksText(all []view.CheckRun) string {
	runs := slices.DeleteFunc(slices.Clone(all), func(run view.CheckRun) bool { return run.Superseded })
	slices.Reverse(runs)
	parts := []string{table("", runs, func(run view.CheckRun) []string {
		verdict := map[bool]string{true: "passed", false: "failed"}[run.Passed]
		return []string{run.Where(), verdict, fmt.Sprintf("%.7s", run.SHA), work.Shorten(run.Command, 80)}
	})}
	if earlier := len(all) - len(runs); earlier > 0 {
		parts[0] += fmt.Sprintf("and %s, which --json lists\n", work.Count(earlier, "earlier run", "earlier runs"))
	}
	for _, run := range runs {
		if run.Telling {
			parts = append(parts, failureText(run.Check))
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
		if lines = append(lines, check.Sentence()); check.Difference != "" {
			lines = append(lines, strings.TrimRight(indent(check.DifferenceStart()), "\n"))
		}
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
