package discover

import (
	"slices"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/claim"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
)

func TestARepositorysOwnLabelsAreRememberedForAWhile(t *testing.T) {
	var known workflowLabels
	cfg, other, now := config.Default(), config.Default(), time.Now()
	other.TriggerLabel = "robot"
	names := []string{"bug", "Factory", "factory:review", "Factory:Triage", "factory: needs info"}
	known.remember(cfg, 1, names, now)

	if got := claim.LabelsAmong(cfg, names); !slices.Equal(got, names[1:4]) {
		t.Errorf("the labels to search for are %q", got)
	}
	for id, more := range map[int64]int{1: 1, 2: 0} {
		got := known.with(cfg, []db.Repository{{ID: id}})
		if len(got) != len(claim.Labels(cfg))+more || slices.Contains(got, "Factory:Triage") != (more == 1) {
			t.Errorf("repository %d is swept for %q", id, got)
		}
	}
	if !known.fresh(cfg, 1, now.Add(labelsMaxAge/2)) {
		t.Error("they are read again at once")
	}
	if known.fresh(cfg, 1, now.Add(labelsMaxAge)) || known.fresh(cfg, 2, now) || known.fresh(other, 1, now) {
		t.Error("labels that are old, unread or picked by another trigger_label are relied on")
	}
}
