package operations_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/events"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/slack"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestATeamFollowsTheWorkInSlackInItsOwnProgramAndOnTheIssue(t *testing.T) {
	t.Parallel()
	w, channel, receiver := rig.New(t, rig.Options{}), slack.Start(), events.Start()
	t.Cleanup(func() { channel.Close(); receiver.Close() })
	w.Env["SLACK_WEBHOOK_URL"], w.Env["FACTORY_EVENTS_URL"], w.Env["FACTORY_EVENTS_SECRET"] = channel.URL, receiver.URL, receiver.Secret
	w.Config.Slack.Users, w.Config.GitHub.StatusComment = map[string]string{"maintainer": "U012AB3CDE"}, true
	w.Config.Schedules.PollPRs = w.Config.Schedules.PollIssues
	d := w.Serve()
	issue := w.Label("Greet <!channel> "+path.Base(channel.URL), "Say hello.")
	status := func(text string) (found github.Comment) {
		testkit.Eventually(t, "a status comment that says "+text, func() bool {
			rig.SQL[int](w, "UPDATE status_comments SET written_at = now() - interval '1 hour'") // skips the pause between edits
			all := slices.DeleteFunc(issue.Comments(), func(c github.Comment) bool { return !strings.Contains(c.Body, "<!-- factory:status:") })
			if len(all) > 1 {
				t.Fatalf("there are several: %v", all)
			}
			found = append(all, github.Comment{})[0]
			return strings.Contains(found.Body, text)
		})
		return found
	}

	waiting := status("awaiting approval")
	w.AwaitCount("outbox", 0)
	asked := channel.Messages()[1]
	rig.Contains(t, "the message in Slack", asked.Text(), "has a draft waiting", "factory approve 1")
	rig.Lacks(t, "the news", asked.Text()+string(receiver.Events()[1].Data), path.Base(channel.URL))
	rig.Equal(t, "who is pinged", fmt.Sprint(asked.Pings()), "[U012AB3CDE]")
	rig.Contains(t, "the event", string(receiver.Events()[1].Data), `"approval_id":1`, `"repo":"acme/app"`)
	rig.Contains(t, "doctor's report", work.Line(d.Try("doctor").Stdout), "slack the webhook exists", "events the address answers")

	issue.DeleteComment(waiting.ID)
	d.Approve(issue.Number)
	remade := status("Pull request #2")
	w.Repo.Pulls()[0].Merge(w.Maintainer)
	rig.Equal(t, "the comment that tells of the merge", status("was merged").ID, remade.ID)
	rig.Equal(t, "comments on the pull request", len(w.Repo.Pulls()[0].Comments()), 0)
}

func TestPriorityLabelsGoFirst(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.PriorityLabels, w.Config.Claude.Concurrency = []string{"P0", "urgent"}, 1
	plain := w.Label("Plain", "It can wait.")
	urgent := w.Repo.OpenIssue(w.Maintainer, "Urgent", "It cannot.", w.Config.TriggerLabel, "URGENT")
	d := w.Serve()
	rig.Equal(t, "the priority", d.Await(urgent.Number, work.AwaitingApproval).Priority, "urgent")
	rig.Equal(t, "the other's", d.Await(plain.Number, work.AwaitingApproval).Priority, "")
	ranks := "SELECT r.rank FROM flow_runs r JOIN work_items w ON w.id = r.item_id WHERE r.flow = 'requirements' ORDER BY w.number"
	rig.Equal(t, "the ranks of the drafts", fmt.Sprint(rig.SQL[int](w, ranks)), "[0 2]")

	// A label that comes later reaches work that already waits.
	d.Run("hold", "--for", "1h", "--reason", "Release day")
	d.Approve(plain.Number)
	w.AwaitCount("flow_runs WHERE flow = 'implement' AND job_id IS NULL", 1)
	plain.Label(w.Maintainer, "p0")
	w.AwaitCount("flow_runs WHERE flow = 'implement' AND rank = 1", 1)
	rig.Contains(t, "the list", d.Run("items"), "[P0] Plain", "[urgent] Urgent")
}
