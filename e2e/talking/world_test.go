// Package talking_test speaks to the built binary in comments on GitHub.
package talking_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
)

func TestMain(m *testing.M) { rig.Main(m) }

// talk is an issue or a pull request on which people comment.
type talk struct {
	*github.Issue
	w *rig.World
}

// command has the maintainer comment, and waits for the reaction.
func (t talk) command(body string) {
	t.w.T.Helper()
	t.awaitReaction(t.Comment(t.w.Maintainer, body))
}

func (t talk) awaitReaction(id int64) {
	t.w.T.Helper()
	testkit.Eventually(t.w.T, fmt.Sprint("a reaction to comment ", id), func() bool { return len(t.Reactions(id)) > 0 })
}

// refused has the maintainer comment, and waits for a line that says why that was not obeyed.
func (t talk) refused(body, why string) {
	t.w.T.Helper()
	id := t.Comment(t.w.Maintainer, body)
	rig.Contains(t.w.T, "the refusal of "+body, t.awaitRefusal(id), why)
	rig.Equal(t.w.T, "reactions to "+body, len(t.Reactions(id)), 0)
}

func (t talk) awaitRefusal(id int64) (line string) {
	t.w.T.Helper()
	testkit.Eventually(t.w.T, fmt.Sprint("the refusal of ", id), func() bool {
		for _, line = range t.refusals() {
			if strings.Contains(line, fmt.Sprintf("-%d)", id)) {
				return true
			}
		}
		return false
	})
	return line
}

// refusals lists the first line of each.
func (t talk) refusals() (lines []string) {
	for _, comment := range t.Comments() {
		if line, _, _ := strings.Cut(comment.Body, "\n"); comment.Author == t.w.Account.Login && strings.Contains(line, "was not obeyed") {
			lines = append(lines, line)
		}
	}
	return lines
}

// awaitSilence waits until all that has been written is read and answered.
func awaitSilence(w *rig.World) {
	w.T.Helper()
	w.AwaitRequests(github.RouteListIssues, 2)
	w.AwaitCount("conversations WHERE due_at IS NOT NULL", 0)
	w.AwaitCount("flow_runs WHERE state = 'open' AND flow LIKE 'comm%'", 0)
}

func personsPull(w *rig.World, by *github.User, branch string) *github.Pull {
	w.Repo.Commit(by, branch, "Add "+branch, github.Files{branch + ".txt": "one\ntwo\n"})
	return w.Repo.OpenPull(by, github.PullOptions{Title: "Add " + branch, Head: branch})
}
