package watch

import (
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
)

func TestAnUpdateIsConfirmedOnceItsSecondIsOver(t *testing.T) {
	var row db.PullRequest
	for _, c := range []struct {
		what             string
		beganMS, updated int64
		nudges           int
		want             bool
	}{
		{"the first reading", 0, 50, 0, false},
		{"another within the second", 1050, 50, 0, false},
		{"one after it", 1100, 50, 0, true},
		{"one that a nudge overtook", 3000, 50, -1, false},
		{"a new update", 4000, 54, 0, false},
	} {
		seen := pullReading{Began: time.UnixMilli(c.beganMS), Nudges: c.nudges, Pull: github.Pull{UpdatedAt: time.Unix(c.updated, 0)}}
		if recordReading(&row, seen, seen.Began.Add(100*time.Millisecond)); row.Confirmed != c.want {
			t.Errorf("%s: confirmed is %t", c.what, row.Confirmed)
		}
	}
}
