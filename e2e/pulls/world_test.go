package pulls_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

func newWorld(t *testing.T, opts rig.Options) *rig.World {
	t.Helper()
	w := rig.New(t, opts)
	w.CarryPulls()
	return w
}

// pull is a pull request with the daemon that watches it.
type pull struct {
	*github.Pull
	d *rig.Daemon
}

// ownPulls takes an issue for each title to its pull request.
func ownPulls(d *rig.Daemon, titles ...string) (pulls []pull) {
	d.T.Helper()
	var issues []*github.Issue
	for _, title := range titles {
		issues = append(issues, d.Label(title, "Please."))
	}
	for _, issue := range issues {
		d.Approve(issue.Number)
	}
	for _, issue := range issues {
		number := *d.Await(issue.Number, work.PROpen).PRNumber
		all := d.Repo.Pulls()
		pulls = append(pulls, pull{all[slices.IndexFunc(all, func(p *github.Pull) bool { return p.Number == number })], d})
	}
	return pulls
}

// personsPull has the maintainer open a pull request that adds the file branch.txt.
func personsPull(d *rig.Daemon, branch string) pull {
	d.Repo.Commit(d.Maintainer, branch, "Add "+branch, github.Files{branch + ".txt": "one\ntwo\n"})
	return pull{d.Repo.OpenPull(d.Maintainer, github.PullOptions{Title: "Add " + branch, Head: branch}), d}
}

func (p pull) ref() string { return p.d.Ref(p.Number) + " " }

func (p pull) head() string { return p.State().HeadSHA }

func (p pull) push(file string) string {
	return p.d.Repo.Commit(p.d.Maintainer, p.State().Head, "Add "+file, github.Files{file: "by hand\n"})
}

// awaitRow waits for the tracked row to meet a condition in SQL.
func (p pull) awaitRow(condition string) {
	p.d.T.Helper()
	p.d.AwaitCount(fmt.Sprintf("pull_requests WHERE number = %d AND (%s)", p.Number, condition), 1)
}

// awaitRest waits until factory has read all that there is, and has nothing running or due.
func (p pull) awaitRest() {
	p.d.T.Helper()
	p.awaitRow(fmt.Sprintf(`head_sha = '%s' AND confirmed AND coalesce(due_at > now() + interval '1 minute', true)
		AND (fingerprint <> '' OR issue_item_id IS NULL OR state <> 'open')
		AND NOT EXISTS (SELECT FROM work_items w WHERE w.number = %d AND w.active)
		AND events_seen = (SELECT count(*) FROM work_items w JOIN work_item_events e ON e.item_id = w.id WHERE w.number = %[2]d)`,
		p.head(), p.Number))
}

// age lets time pass for the current head.
func (p pull) age(interval string) {
	p.d.T.Helper()
	p.awaitRow(fmt.Sprintf("head_sha = '%s'", p.head()))
	rig.SQL[int](p.d.World, fmt.Sprintf(`UPDATE pull_requests SET head_seen_at = head_seen_at - interval '%s',
		ci_since = ci_since - interval '%[1]s', due_at = now(), recheck_at = now(), nudges = nudges + 1 WHERE number = %d`, interval, p.Number))
}

// recheck cuts short the pause before GitHub is next asked for what no listing shows.
func (p pull) recheck() {
	rig.SQL[int](p.d.World, fmt.Sprintf("UPDATE pull_requests SET recheck_at = now() WHERE number = %d", p.Number))
}

func (p pull) check(name, conclusion string) {
	p.d.Repo.SetCheck(p.head(), github.Check{Name: name, Conclusion: conclusion})
}

// awaitHeld waits for a blocker to be the most pressing one.
func (p pull) awaitHeld(by work.BlockerCode) {
	p.d.T.Helper()
	p.awaitRow(fmt.Sprintf("NOT ready AND readiness->>'state' = 'held' AND readiness->'blockers'->0->>'code' = '%s'", by))
}

// await waits for the nth item of a kind to be in a status.
func (p pull) await(kind work.Kind, cycle int, status work.Status) view.ItemDetail {
	p.d.T.Helper()
	return p.d.AwaitCycle(kind, p.Number, cycle, status)
}

func (p pull) causes() string {
	p.d.T.Helper()
	return strings.Join(rig.SQL[string](p.d.World, fmt.Sprintf("SELECT cause FROM follow_ups WHERE number = %d ORDER BY item_id", p.Number)), " ")
}

// failTwice reports a check on the head, and again once factory has had it rerun.
func (p pull) failTwice(check github.Check) {
	p.d.T.Helper()
	head := p.head()
	p.d.Repo.SetCheck(head, check)
	testkit.Eventually(p.d.T, "a rerun of "+check.Name, func() bool {
		return slices.ContainsFunc(p.d.Repo.Checks(head), func(c github.Check) bool { return c.Name == check.Name && c.Conclusion == "" })
	})
	p.d.Repo.SetCheck(head, check)
}

func fixes(c model.Conversation, outcome, fields string) model.Step {
	return rig.Reply(`{"outcome": %q, "summary": "Looked at it.", "commit_subject": "Mend the greeting", "replies": %s}`, outcome, rig.ForEachComment(c, fields))
}

func repairs(subject string) model.Step {
	return rig.Reply(`{"outcome": "done", "summary": "Mended.", "commit_subject": %q}`, subject)
}

// greetNotes is the file that the stand-in agent writes for the title Greet.
const greetNotes = "notes/greet.md"

const mustFinding = `{"path": "greeting.txt", "line": 1, "severity": "must", "message": "The word is misspelt."}`
