package cli

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestAnIssueShowsWhatFollowedItsPullRequest(t *testing.T) {
	followUps := []view.Item{
		{ID: 2, Status: work.Reviewed}, {ID: 3, Status: work.RereviewRequested}, {ID: 4, Status: work.RereviewRequested}, {ID: 5, Status: work.Fixing},
	}
	for count, want := range map[int]string{1: "item 2", 2: "`factory show 3`", 4: "`factory show 4`"} {
		if text := detailText(view.ItemDetail{}, followUps[:count]); !strings.Contains(text, want) {
			t.Errorf("with %d follow-ups, %s is missing from:\n%s", count, want, text)
		}
	}
	if text := detailText(view.ItemDetail{}, nil); strings.Contains(text, "Since the pull request") {
		t.Errorf("nothing followed, but it says:\n%s", text)
	}
}

func TestCINamesItsCommit(t *testing.T) {
	merged := view.PullRequest{State: "merged", CI: "pending", CISHA: "0123456789"}
	if got, want := pullText(merged, work.Standing{}), "CI: pending, on commit 0123456"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
