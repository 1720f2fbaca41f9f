package workflows_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestTheManualsRecipes(t *testing.T) {
	t.Parallel()
	page := string(rig.Must(os.ReadFile(filepath.Join(testkit.Root(), "docs", "workflows.md"))))
	_, page, _ = strings.Cut(page, "## Three recipes")
	file := "checks: [test -f Makefile]\nworkflows:\n"
	for _, recipe := range regexp.MustCompile("(?s)```yaml\nworkflows:\n(.*?)```").FindAllStringSubmatch(page, 3) {
		file += recipe[1]
	}
	w := rig.New(t, rig.Options{Script: usually, Repo: github.RepoOptions{Files: github.Files{
		".factory.yaml": file,
		"Makefile":      "e2e:\n\ttest -f CHANGELOG.md\ngenerate:\n\techo made > generated.txt\ntest:\n\t@echo two tests are red; exit 1\n",
	}}})
	d := w.Serve()
	usual := w.Label("Greet the reader", "Say hello.")
	chore := w.Repo.OpenIssue(w.Maintainer, "Generate the files", "", "factory:generate")
	report := w.Repo.OpenIssue(w.Maintainer, "It is broken", "", "Factory:Triage")

	approve(d, usual, "requirements")
	rig.Contains(t, "the question", approve(d, chore, "approve").Body, "Publish the generated files?", "+made")
	awaitRequest(d, report, "reply")
	rig.Equal(t, "replies before the approval", len(report.Comments()), 0)
	rig.Contains(t, "show", d.Run("show", w.Ref(report.Number)), "failed", "> current", "The document of reply.")
	d.Run("approve", w.Ref(report.Number), "--note", "We will not support that.")

	it := d.Await(usual.Number, work.PROpen)
	rig.Equal(t, "the changelog", fileOf(w, it, "CHANGELOG.md"), "- Greets.")
	it = d.Await(chore.Number, work.PROpen)
	rig.Equal(t, "the chore", pullOf(w, it).Title+": "+fileOf(w, it, "generated.txt"), "Generate the files: made")
	rig.Equal(t, "the chore's agents and verdict", rig.Outcomes(it)+string(it.Verdict.Result), "passed")
	it = d.Await(report.Number, work.Approved)
	rig.Equal(t, "the triage", string(it.Standing.State)+" "+states(it), "done tests:failed reply:done")
	rig.Contains(t, "the reply", report.Comments()[0].Body, "The document of reply.", "approved by", "We will not support that.")
	asked := conversationsOf(w, "reply")[0]
	rig.Contains(t, "what the later step saw", asked.Model+asked.FirstPrompt, "haiku", "two tests are red", "the workflow went on without it")

	w.Repo.Commit(w.Maintainer, "main", "Generate", github.Files{"generated.txt": "made\n"})
	again := w.Repo.OpenIssue(w.Maintainer, "Generate the files again", "", "factory:generate")
	rig.Contains(t, "a chore with nothing to do", d.Await(again.Number, work.Approved).Standing.Why, "Nothing was changed")
	rig.Contains(t, "the list", d.Run("workflows", rig.RepoName), "triage  (.factory.yaml; label: factory:triage)", "on_failure: mend")
}
