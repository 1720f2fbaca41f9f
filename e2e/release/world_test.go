package release_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
)

// Each issue and pull request is titled after the status that the fixture has it in.
var (
	issueTitles = []string{"approved", "pr_open", "needs_human", "failed", "expired", "cancelled", "awaiting_approval", "implementing"}
	pullTitles  = []string{"reviewed", "rereview_requested", "reviewing", "fixing"}
)

// history is a git fast-import stream, so that its commits have the same SHAs every time.
const history = `commit refs/heads/main
committer Maintainer <maintainer@example.test> 1700000000 +0000
data 6
Start
M 644 inline .factory.yaml
data 35
checks: ['test ! -e unwanted.txt']

commit refs/heads/topic
committer Maintainer <maintainer@example.test> 1700000000 +0000
data 6
Greet
from refs/heads/main
M 644 inline greeting.txt
data 5
helo

`

// fixtureWorld is the GitHub that a stored database is about. It is built the
// same way each time, so its ids, numbers and SHAs are those in the fixture.
type fixtureWorld struct {
	*rig.World
	titled map[string]*github.Issue
	queued []*github.Issue // for the statuses before a draft
}

func newFixtureWorld(t *testing.T, script model.Script) fixtureWorld {
	t.Helper()
	options := rig.Options{Repo: github.RepoOptions{Empty: true}, Script: script, DatabaseURL: pgtest.URL(t)}
	w := fixtureWorld{World: rig.New(t, options), titled: map[string]*github.Issue{}}
	w.Config.Schedules.PollPRs = w.Config.Schedules.PollIssues

	dir := t.TempDir()
	git := func(args ...string) {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Stdin, cmd.Env = dir, strings.NewReader(history), []string{"GIT_CONFIG_NOSYSTEM=1"}
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args[0], err, output)
		}
	}
	git("init", "--bare")
	git("fast-import")
	push := []string{"push", strings.Replace(w.GitHub.URL, "//", "//x-access-token:"+w.Maintainer.Token+"@", 1) + "/" + rig.RepoName + ".git", "main"}
	for _, title := range pullTitles {
		push = append(push, "topic:refs/heads/"+title)
	}
	git(push...)

	for _, title := range issueTitles {
		w.titled[title] = w.Repo.OpenIssue(w.Maintainer, title, "Say hello.")
	}
	for _, title := range pullTitles {
		pull := w.Repo.OpenPull(w.Maintainer, github.PullOptions{Title: title, Head: title})
		pull.Comment(w.Maintainer, "The word is misspelt.")
		w.titled[title] = pull.Issue
	}
	w.titled["blocked"] = w.Repo.OpenPull(w.Outsider, github.PullOptions{Title: "blocked", Head: "fixing", From: w.Repo.Fork(w.Outsider)}).Issue
	for range 8 {
		w.queued = append(w.queued, w.Repo.OpenIssue(w.Maintainer, "queued", "Say hello."))
	}
	return w
}

func reply(text string) model.Step { return model.Output(json.RawMessage(text)) }

// succeed does every stage's job.
func succeed(c model.Conversation) []model.Step {
	mend := model.Bash("echo hello > greeting.txt; rm -f unwanted.txt")
	switch c.Stage {
	case model.Requirements:
		return []model.Step{rig.Drafts("Greet the reader.")}
	case model.Implement:
		return []model.Step{mend, rig.Implements("done", "Adds the greeting.")}
	case model.Review:
		return []model.Step{reply(`{"summary": "One typo.", "threads": [], "findings": [
			{"path": "greeting.txt", "line": 1, "end_line": 1, "severity": "nit", "message": "It is misspelt.", "suggestion": ""}]}`)}
	case model.Fix:
		id := regexp.MustCompile(`comment_id: (\d+)`).FindStringSubmatch(c.FirstPrompt)[1]
		return []model.Step{mend, reply(fmt.Sprintf(`{"outcome": "done", "summary": "Mended.", "commit_subject": "Spell hello",
			"replies": [{"comment_id": %s, "decision": "fixed", "body": "It has both letters."}]}`, id))}
	default:
		return []model.Step{reply(`{"summary": "Quiet.", "markdown": "Little happened.", "proposals": [{"title": "Add a check", "body": "For spelling."}]}`)}
	}
}
