package steering_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

// laptop is a host that knows the daemon only by its address.
func laptop(d *rig.Daemon) *rig.Daemon {
	host := d.NewDaemon()
	d.Env["FACTORY_URL"], d.Env["FACTORY_API_TOKEN"] = d.API.URL, d.API.Token.Reveal()
	return host
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=Maintainer", "-c", "user.email=m@example.test"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args[0], err, out)
	}
	return strings.TrimSpace(string(out))
}

func refused(host *rig.Daemon, why string, args ...string) {
	host.T.Helper()
	result := host.Try(args...)
	rig.Equal(host.T, "the exit code of "+args[0], result.Code, 1)
	rig.Contains(host.T, "the refusal", result.Stderr, why)
}

func TestCancelKeepsTheInspectedEditsAndCheckoutFetchesThem(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Anonymous: true}, Script: rig.Implementing(func(c model.Conversation) []model.Step {
		if strings.Contains(c.FirstPrompt, "Link it") {
			return []model.Step{model.Bash("ln -s ../../outside link"), model.Wait(nil)}
		}
		return []model.Step{model.Write("greeting.txt", "half a greeting\n"), model.Wait(nil)}
	})})
	d := w.Serve()
	host := laptop(d)
	old := filepath.Join(host.Home, "old")
	git(t, host.Home, "clone", w.Repo.CloneURL(), old)
	base := w.Repo.Commit(w.Maintainer, "main", "Move on", github.Files{"later.txt": "later\n"})
	cancelInMidRun := func(title string) string {
		issue := w.Label(title, "")
		d.Approve(issue.Number)
		w.AwaitHeldAgent()
		host.Run("cancel", w.Ref(issue.Number))
		return w.Ref(issue.Number)
	}

	ref := cancelInMidRun("Greet the reader")
	rig.Contains(t, "the diff", host.Run("diff", ref), "+half a greeting")
	rig.Contains(t, "the answer", host.Run("checkout", ref, old), "factory/item-1")
	rig.Equal(t, "the commit's parent", git(t, old, "rev-parse", "HEAD^"), base)
	rig.Equal(t, "the file", string(rig.Must(os.ReadFile(filepath.Join(old, "greeting.txt")))), "half a greeting\n")

	git(t, old, "commit", "--allow-empty", "-m", "Go on by hand")
	host.Run("checkout", ref, old)
	rig.Equal(t, "the person's commit", git(t, old, "log", "-1", "--format=%s"), "Go on by hand")
	git(t, old, "reset", "--hard", base)
	git(t, old, "commit", "--allow-empty", "-m", "Another way")
	refused(host, "git branch -m", "checkout", ref, old)
	rig.Equal(t, "the person's other commit", git(t, old, "log", "-1", "--format=%s"), "Another way")

	git(t, host.Home, "init", "other")
	git(t, filepath.Join(host.Home, "other"), "commit", "--allow-empty", "-m", "Something else")
	refused(host, "not a clone of acme/app", "checkout", ref, "other")
	refused(host, "run this in a clone of acme/app", "checkout", ref)

	ref = cancelInMidRun("Link it")
	refused(host, "no stored work", "diff", ref)
	rig.Contains(t, "the history", host.Run("show", ref), "The last edits are not kept")
	rig.Equal(t, "branches", len(w.Repo.Branches()), 1)
}

func TestCheckoutOfPushedWorkIsThePullRequestAsItIsNow(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Anonymous: true}})
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	host, ref := laptop(d), w.Ref(issue.Number)
	d.Await(issue.Number, work.AwaitingApproval)
	refused(host, "no stored work", "checkout", ref, "app")
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)

	branch, dir := w.Repo.Pulls()[0].State().Head, filepath.Join(host.Home, "app")
	rig.Contains(t, "the answer", host.Run("checkout", ref, "app"), branch, "pull request #2")
	head := w.Repo.Commit(w.Maintainer, branch, "Add more", github.Files{"more.txt": "more\n"})
	host.Run("checkout", ref, "app")
	rig.Equal(t, "the head", git(t, dir, "rev-parse", "HEAD"), head)
	rig.Equal(t, "the upstream", git(t, dir, "rev-parse", "--abbrev-ref", "@{upstream}"), "origin/"+branch)
}

func TestANumberLeadsToOneItem(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d, first := w.Serve(), w.Label("Greet", "")
	d.Run("reject", id(d.AwaitDraft(first.Number, 1).ID), "--reason", "Too vague.")
	redrafted := d.AwaitDraft(first.Number, 2)
	second := w.Label("Wave", "")
	shown := d.AwaitDraft(second.Number, 1)

	refused(d, "there is no item", "show", id(redrafted.Approvals[0].ID))
	refused(d, "`factory show 1`", "approve", id(redrafted.ID))
	d.Run("approve", id(shown.ID))
	d.Await(second.Number, work.PROpen)
	rig.Equal(t, "the other issue's draft", d.Item(redrafted.ID).Approvals[0].Status, work.RequestPending)
}
