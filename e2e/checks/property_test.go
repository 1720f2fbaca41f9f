package checks_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

// leavings are things that an agent can leave behind, each with a check that passes where it is.
var leavings = []struct{ command, check string }{
	{"echo x > plain", "test -f plain"},
	{"echo x > debug.log", "test -f debug.log"},
	{"echo x > forced.log; git add -f forced.log; git commit -qm Forced", "test -f forced.log"},
	{"echo '!*.log' >> .gitignore", "! git check-ignore -q any.log"},
	{"echo x > excluded; echo excluded >> .git/info/exclude", "test -f excluded"},
	{"mkdir empty", "test -d empty"},
	{"mkdir -p own; echo '*' > own/.gitignore; echo x > own/file", "test -f own/file"},
	{"echo patched > deps/library", "grep -q patched deps/library"},
	{"echo x > deps/by-hand", "test -f deps/by-hand"},
	{"echo edited > generated", "grep -q edited generated"},
	{"echo b >> package.json", "test -f deps/b"},
	{"echo x > ~/.toolrc", "test -f ~/.toolrc"},
	{`mkdir -p "$XDG_CACHE_HOME"; echo x > "$XDG_CACHE_HOME/planted"`, `test -f "$XDG_CACHE_HOME/planted"`},
	{"git config tool.setting on", "git config tool.setting"},
	{"git tag -f v9", "git rev-parse -q --verify v9"},
	{"git update-index --assume-unchanged hidden; echo edited > hidden", "grep -q edited hidden"},
	{"cp -p same /tmp/same; echo BBBB > same; touch -r /tmp/same same", "grep -q BBBB same"},
	{"chmod +x tool", "test -x tool"},
	{"chmod 600 private", `test "$(stat -c %a private)" = 600`},
	{"mkfifo pipe", "test -p pipe"},
	{"echo x > target.log; ln -s target.log link", "test -f link"},
	{`printf 'x\r\n' > dos.txt`, `grep -q "$(printf '\r')" dos.txt`},
	{"echo 'unix eol=crlf' >> .gitattributes", `! grep -q "$(printf '\r')" unix && grep -q crlf .gitattributes`},
	{"echo x > stashed; git stash -q -u -- stashed", "test -f stashed"},
	{"rm -r .git; git init -q; echo x > after-init", "test -f after-init"},
}

const (
	install = `mkdir -p deps; echo original | tee deps/library > generated; for d in $(cat package.json); do touch deps/$d; done`
	// anythingGoes stands first, so that no commit is empty.
	anythingGoes = "echo changed > README.md"
)

// Whatever the agent leaves in its tree, a check that is reported as passed also passes in a fresh clone of the pushed commit.
func TestPassedIsTrueOfAFreshClone(t *testing.T) {
	t.Parallel()
	seed, _ := strconv.ParseUint(os.Getenv("FACTORY_TEST_SEED"), 10, 64)
	t.Logf("FACTORY_TEST_SEED=%d", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	scripts := make([]string, 5)
	var checks []string
	for _, at := range random.Perm(len(leavings)) {
		checks = append(checks, "("+leavings[at].check+") 2>/dev/null")
		sure := random.IntN(len(scripts))
		for i := range scripts {
			if i == sure || random.IntN(4) == 0 {
				scripts[i] += "\n" + leavings[at].command
			}
		}
	}
	title := regexp.MustCompile(`Title: Leave (\d)`)
	w := rig.New(t, rig.Options{
		Repo: github.RepoOptions{Files: github.Files{
			".factory.yaml": fmt.Sprintf("setup: [sh install]\nchecks: %s", rig.Must(json.Marshal(checks))), "install": install,
			".gitignore": "*.log\ndeps/\n", ".gitattributes": "*.txt text\n", "package.json": "a\n",
			"README.md": "", "hidden": "\n", "same": "AAAA\n", "tool": "", "private": "", "unix": "x\n",
		}},
		Script: rig.Implementing(func(c model.Conversation) []model.Step {
			script := anythingGoes + scripts[rig.Must(strconv.Atoi(title.FindStringSubmatch(c.FirstPrompt)[1]))]
			// In a file, since Claude Code turns down a command in which it sees a write to .git.
			return []model.Step{model.Write("leave", script), model.Bash(`mv leave "$TMPDIR"; sh "$TMPDIR/leave"; true`), done}
		}),
	})
	d := w.Serve()
	var issues []*github.Issue
	for i := range scripts {
		issues = append(issues, w.Label(fmt.Sprint("Leave ", i), ""))
	}
	for _, issue := range issues {
		d.Approve(issue.Number)
	}
	results := map[work.Judgement]int{}
	for i, issue := range issues {
		it := d.Await(issue.Number, work.PROpen)
		pushed := w.Repo.Head(fmt.Sprintf("factory/issue-%d-wi-%d", it.Number, it.ID))
		rig.Equal(t, "the commit of the verdict", it.Verdict.SHA, pushed)
		passes := inFreshClone(t, w.Repo, pushed)
		for _, check := range it.Verdict.Checks {
			if results[check.Result]++; check.Result == work.CheckPassed && !passes(check.Command) {
				t.Errorf("%s is said to pass, and fails in a fresh clone. The agent ran:%s", check.Command, scripts[i])
			}
		}
	}
	if results[work.CheckPassed] == 0 || results[work.CheckUnverified] == 0 {
		t.Errorf("the verdicts are all alike: %v", results)
	}
}

// inFreshClone runs setup as a developer would, and returns a way to run commands there.
func inFreshClone(t *testing.T, repo *github.Repo, sha string) (passes func(command string) bool) {
	t.Helper()
	home := t.TempDir()
	repo.Clone(sha, filepath.Join(home, "clone"))
	passes = func(command string) bool {
		cmd := exec.CommandContext(t.Context(), "bash", "-c", command)
		cmd.Dir = filepath.Join(home, "clone")
		cmd.Env = strings.Fields("GIT_CONFIG_NOSYSTEM=1 HOME=" + home + " XDG_CACHE_HOME=" + home + "/cache")
		cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"))
		return cmd.Run() == nil
	}
	rig.Equal(t, "setup works in a fresh clone", passes("sh install"), true)
	return passes
}
