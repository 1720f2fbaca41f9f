package item

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

func TestARefusalDoesNotCallAPullRequestOpen(t *testing.T) {
	err := notStopped(work.Item{ID: 1, Status: work.PROpen, PRNumber: 2}, "retried")
	if want := "is pr_open (it ended when it opened pull request #2)"; !strings.Contains(err.Error(), want) {
		t.Errorf("%q lacks %q", err, want)
	}
}
