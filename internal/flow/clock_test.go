package flow_test

import (
	"testing"

	"github.com/atelier-works/factory/internal/flow/flowtest"
)

func TestCommentsAndRejectedNewsDoNotWaitForAClockThatWentBack(t *testing.T) {
	t.Parallel()
	in := flowtest.New(t)
	// These were written just before the clock went back by a day.
	in.Exec(`UPDATE clock SET seen_at = now() + interval '24 hours';
		INSERT INTO repositories (id, name) VALUES (1, 'acme/app');
		INSERT INTO listening (repo_id, hears_all) VALUES (1, true);
		INSERT INTO conversations (repo_id, number, pull, since, listed_at, nudged_at, due_at)
		VALUES (1, 1, false, now(), now(), now() + interval '24 hours', now() + interval '25 hours');
		INSERT INTO outbox (message, retry_at) VALUES ('{}', now() + interval '25 hours'), ('{}', NULL)`)

	in.Check(in.FollowClock(t.Context()))

	const inAnHour = " BETWEEN now() + interval '50 minutes' AND now() + interval '70 minutes'"
	in.Expect(1, "conversations WHERE nudged_at <= now() AND due_at"+inAnHour)
	in.Expect(1, "outbox WHERE retry_at"+inAnHour)
	in.Expect(1, "outbox WHERE retry_at IS NULL")
}
