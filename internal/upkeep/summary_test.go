package upkeep

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/flow/flowtest"
)

func TestTheSummarySaysHowEachIssueEnded(t *testing.T) {
	in := flowtest.New(t)
	in.Exec(`INSERT INTO repositories (id, name) VALUES (1, 'acme/app');
		INSERT INTO schedules (name, cron, timezone) VALUES ('daily_summary', 'off', 'UTC');
		INSERT INTO work_items (number, title, status, reason_code, pr_number, kind, repo_id, cycle, body, author, url, actor, triggered_at)
		SELECT *, 'issue', 1, 1, '', '', '', '', now() FROM (VALUES
			(1, 'Built', 'pr_open', '', 9), (2, 'Drafted', 'approved', '', 0),
			(3, 'Asked', 'approved', 'answered', 0), (4, 'Vague', 'approved', 'needs_info', 0)
		) v`)

	message, err := Summarise(t.Context(), in.DB.Queries)
	in.Check(err)

	for _, want := range []string{"Built (pull request #9)", "Drafted (requirements approved)", "Asked (answered)", "Vague (needs info)"} {
		if !strings.Contains(message.Text, want) {
			t.Errorf("the summary lacks %q:\n%s", want, message.Text)
		}
	}
}
