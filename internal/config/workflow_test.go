package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/workflow"
)

func outline(steps []workflow.Step) string {
	var parts []string
	for _, step := range steps {
		part := strings.TrimSuffix(step.Name+"@"+step.Model, "@")
		if step.Trial {
			part += "?"
		}
		if step.Steps != nil {
			part += "(" + outline(step.Steps) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestStepsAreWrittenOutAndNamed(t *testing.T) {
	cfg := parse(t, "workflows:\n  gates: {model: haiku, steps: [{run: a}, {run: b}]}")
	for steps, want := range map[string]string{
		"requirements, implement, publish":                                                    "requirements implement publish",
		"[{step: implement, model: x}, Publish]":                                              "implement@x publish",
		"[{name: implement, model: x}, {publish: }]":                                          "implement@x publish",
		"[{implement: {name: build, model: x}}]":                                              "build@x",
		"[{run: a}, requirements, {workflow: direct, model: x}]":                              "run? requirements implement@x publish@x",
		"[implement, {workflow: gates}, {parallel: [{run: c}, {ask: d, model: y}]}]":          "implement run@haiku run-2@haiku parallel(run-3? ask@y)",
		"[{ask: a, approve: yes}, {approve: 'Go on?'}, {sleep: 2 hours}, {name: Z, edit: e}]": "ask approve sleep z",
	} {
		settings, err := cfg.ReadRepoFile("acme/shop", []byte("workflows:\n  mine:\n    steps: "+steps))
		if err != nil {
			t.Errorf("%s: %v", steps, err)
			continue
		}
		if plan, err := cfg.Plan(settings, "mine"); err != nil || outline(plan.Steps) != want {
			t.Errorf("%s gives %q, %v, want %q", steps, outline(plan.Steps), err, want)
		}
	}
}

func TestABadWorkflowIsRefusedAtItsLine(t *testing.T) {
	const head = "workflows:\n  mine:\n    steps:\n      - implement\n"
	for rest, want := range map[string]string{
		"      - deploy":                   `:5: workflows.mine.steps[1]: "deploy" is not a step: write requirements`,
		"      - {deploy: now}":            `:5: workflows.mine.steps[1]: unknown key "deploy"`,
		"      - {name: x}":                ":5: workflows.mine.steps[1]: the step does not say what it does",
		"      - {ask: a, run: b}":         ":5: workflows.mine.steps[1]: one step cannot be both ask and run",
		"      - {edit: a, approve: true}": ":5: workflows.mine.steps[1]: approve goes only with ask",
		"      - approve: true":            ":5: workflows.mine.steps[1]: by itself, approve is a question",
		"      - parallel: [{edit: a}]":    ":5: workflows.mine.steps[1]: parallel holds ask and run steps",
		"      - implement":                ":5: workflows.mine.steps[1]: the name implement is used twice",
		"      - {name: a, run: x}\n      - parallel:\n        - {name: a, run: y}": ":7: workflows.mine.steps[2].parallel[0]: the name a is used twice",
		"      - workflow: mine":                                ":5: workflows.mine.steps[1]: mine includes itself (mine > mine)",
		"      - workflow: b\n  b: {steps: [{workflow: mine}]}": ":5: workflows.mine.steps[1]: mine includes itself (mine > b > mine)",
		"      - workflow: isue":                                `:5: workflows.mine.steps[1]: there is no workflow "isue": write one of issue, answer`,
		"      - requirements":                                  ":4: workflows.mine.steps[0]: step implement: it would change code before the requirements",
		"      - publish\n      - sleep: 1h":                    ":6: workflows.mine.steps[2]: step sleep: it comes after publish",
		"  early: {steps: [requirements, publish]}":             ":5: workflows.early.steps[1]: step publish: publish comes before any change",
		"  empty: {steps: []}":                                  ":5: workflows.empty.steps: the workflow has no steps",
		"  fix: {steps: [implement]}":                           `:5: workflows.fix.label: "factory:fix" is also the label of fix_label`,
		"  ask: {steps: [implement]}":                           `:5: workflows.ask.label: "factory:ask" is also the label of the workflow answer`,
		strings.Repeat("      - run: x\n", workflow.MaxSteps):   ":34: workflows.mine.steps[30]: the workflow has more than 30 steps",
	} {
		_, ofOperator := config.Parse("f.yaml", []byte(head+rest))
		_, ofRepo := config.Default().ReadRepoFile("acme/shop", []byte(head+rest))
		if !strings.Contains(fmt.Sprint(ofOperator), "f.yaml"+want) || !strings.Contains(fmt.Sprint(ofRepo), config.RepoFile+want) {
			t.Errorf("%s\ngives %v\nand %v\nwant %s", rest, ofOperator, ofRepo, want)
		}
	}
}

func TestIncludesCannotMultiplyTheWork(t *testing.T) {
	text := "workflows:\n  w0: {steps: [{run: x}]}\n"
	for i := 1; i < 60; i++ {
		text += fmt.Sprintf("  w%d: {steps: [{workflow: w%d}, {workflow: w%[2]d}]}\n", i, i-1)
	}
	if _, err := config.Default().ReadRepoFile("acme/shop", []byte(text)); !strings.Contains(fmt.Sprint(err), "more than 30 steps") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTheOperatorGivesLabels(t *testing.T) {
	cfg := parse(t, "review_label: factory:design\nworkflows: {all: {label: Chore, steps: [implement]}}\n"+
		"per_repo: {acme/shop: {workflows: {own: {label: bug, steps: [implement]}}}}")
	for _, c := range [][3]string{
		{"FACTORY", "", "issue true"}, {"chore", "", "all true"}, {"factory:all", "", "all false"}, {"factory:ask", "", "answer true"},
		{"bug", "acme/shop", "own true"}, {"bug", "acme/other", " false"}, {"Factory:Theirs", "", "theirs false"},
		{"factory:design", "", " false"}, {"factory:fix", "", " false"}, {"factory: needs info", "", " false"},
	} {
		if name, sure := cfg.WorkflowOf(c[0], c[1]); fmt.Sprint(name, " ", sure) != c[2] {
			t.Errorf("%q in %q starts %q, surely %v; want %s", c[0], c[1], name, sure, c[2])
		}
	}
	_, err := cfg.ReadRepoFile("acme/shop", []byte("workflows: {mine: {label: bug, steps: [implement]}}"))
	_, twice := config.Parse("f.yaml", []byte("workflows:\n  a: {label: x, steps: [implement]}\n  b: {label: X, steps: [implement]}"))
	if !strings.Contains(fmt.Sprint(err), "only the operator") || !strings.Contains(fmt.Sprint(twice), `f.yaml:3: workflows.b.label: "X" is also the label of the workflow a`) {
		t.Errorf("got %v and %v", err, twice)
	}
}

func TestWithoutSelfApprovalNothingIsPublishedUnapproved(t *testing.T) {
	const off, quick = "approval: {self_approval: false}\n", "workflows: {quick: {steps: [implement, publish]}}"
	if _, err := config.Parse("f.yaml", []byte(off+quick)); !strings.Contains(fmt.Sprint(err), "f.yaml:2: workflows.quick.steps: it would publish without") {
		t.Errorf("the operator's own gives %v", err)
	}
	cfg := parse(t, off)
	settings, err := cfg.ReadRepoFile("acme/shop", []byte(quick))
	for name, refused := range map[string]bool{"quick": true, "direct": true, "issue": false, "design": false, "answer": false} {
		if _, refusal := cfg.Plan(settings, name); err != nil || (refusal != nil) != refused {
			t.Errorf("%s gives %v, %v", name, err, refusal)
		}
	}
}
