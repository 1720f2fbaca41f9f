package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/config"
)

func TestABadScheduleIsRefusedAtItsLine(t *testing.T) {
	const perRepo, key = "per_repo:\n  acme/shop:\n    workflows:\n      direct:\n        ", ": per_repo.acme/shop.workflows.direct"
	const weekly = "schedule: 0 6 * * 1\n        "
	for text, want := range map[string]string{
		"workflows:\n  direct:\n    schedule: 0 6 * * 1\n    title: T": ":3: workflows.direct.schedule: a schedule files its issues in one repository: move",
		"workflows:\n  mine:\n    steps: [implement]\n    body: B":     ":4: workflows.mine.body: a schedule files its issues in one repository: move",
		perRepo + weekly + "title: ' '":                                ".workflows.direct.",
		perRepo + weekly:                                               ":5" + key + ".schedule: each firing files an issue, which needs a title",
		perRepo + "title: T":                                           ":5" + key + ".title: this is for the issue that a schedule files: add one",
		perRepo + "schedule: weekly":                                   ":5" + key + `.schedule: "weekly" is not a cron line`,
		perRepo + weekly + "title: " + strings.Repeat("é", 257):        ":6" + key + ".title: it is longer than 256",
		perRepo + weekly + "title: T\n        model: haiku":            ":5" + key + ".steps: the workflow has no steps",
	} {
		if _, err := config.Parse("f.yaml", []byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s\ngives %v\nwant %s", text, err, want)
		}
	}
	_, err := config.Default().ReadRepoFile("acme/shop", []byte("workflows:\n  direct:\n    schedule: 0 6 * * 1"))
	if !strings.Contains(fmt.Sprint(err), config.RepoFile+":3: workflows.direct.schedule: only the operator may set this: move it to per_repo") {
		t.Errorf("a repository's file gives %v", err)
	}
}

func TestAnEntryMayScheduleWhatIsDefinedElsewhere(t *testing.T) {
	cfg := parse(t, `
per_repo:
  Acme/Shop:
    workflows:
      direct: {schedule: 0 6 * * 1, title: Tidy, body: Please.}
      theirs: {schedule: off, title: Generate}
      own: {schedule: 0 0 1 * *, title: Bump, steps: [{run: bump}, publish]}
`)
	const want = "[{acme/shop direct 0 0 6 * * 1 Tidy Please.} {acme/shop own 0 0 0 1 * * Bump } {acme/shop theirs off Generate }]"
	written, err := cfg.YAML()
	if err != nil {
		t.Fatal(err)
	}
	for _, chores := range [][]config.Chore{cfg.Chores(), parse(t, string(written)).Chores()} {
		if fmt.Sprint(chores) != want || chores[0].Name() != "acme.shop.direct" {
			t.Errorf("the chores are %v", chores)
		}
	}
	if name, sure := cfg.WorkflowOf("factory:theirs", "acme/shop"); name != "theirs" || sure {
		t.Errorf("the label of a workflow in the repository's file starts %q, surely %v", name, sure)
	}
	if _, err := cfg.Plan(cfg.ForRepo("acme/shop", config.RepoSettings{}), "theirs"); !strings.Contains(fmt.Sprint(err), "has a schedule and no steps") {
		t.Errorf("one that nothing defines gives %v", err)
	}
	settings, err := cfg.ReadRepoFile("acme/shop", []byte("workflows: {theirs: {steps: [{run: make}]}}"))
	var scheduled []string
	for _, offer := range cfg.Offers(settings) {
		if offer.Schedule != nil {
			scheduled = append(scheduled, strings.Join([]string{offer.From, offer.Label, outline(offer.Steps) + offer.Refusal}, ", "))
		}
	}
	const offered = "built in, factory:direct, implement publish; per_repo, factory:own, run publish; .factory.yaml, factory:theirs, run"
	if got := strings.Join(scheduled, "; "); err != nil || got != offered {
		t.Errorf("got %s, %v", got, err)
	}
}
