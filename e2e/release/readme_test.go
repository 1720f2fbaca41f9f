package release_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/daemon"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

func read(path ...string) string { return string(rig.Must(os.ReadFile(filepath.Join(path...)))) }

// The README's blocks run as they stand, with the blanks filled in. Only a
// config file is added, to point factory at the simulators.
func TestTheReadmesCommands(t *testing.T) {
	t.Parallel()
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(read(testkit.Root(), "README.md"), -1)
	if len(blocks) != 4 {
		t.Fatalf("the README has %d blocks of commands, and this test knows 4", len(blocks))
	}
	demo, serve, decide, test := blocks[0][1], blocks[1][1], blocks[2][1], blocks[3][1]
	rig.Contains(t, "CI", read(testkit.Root(), ".ci", "run"), strings.TrimSpace(test))

	w := rig.New(t, rig.Options{
		PrivateDatabase: true,
		Script:          rig.Implementing(model.Always(model.Write("greeting.txt", "hello\n"), rig.Implements("done", "Adds the greeting."))),
	})
	w.Config.Repos = nil
	d := w.NewDaemon()
	blanks := strings.NewReplacer("GITHUB_TOKEN=...", "GITHUB_TOKEN="+w.Account.Token, "...", "made-up-key", "owner/name", rig.RepoName)
	// Go keeps its caches, so that the build takes seconds and needs no network.
	goEnv := strings.Fields(string(rig.Must(exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output())))
	shell := func(block string) *exec.Cmd {
		cmd := exec.Command("bash", "-ec", blanks.Replace(block))
		cmd.Dir, cmd.SysProcAttr = testkit.Root(), &syscall.SysProcAttr{Setpgid: true}
		cmd.Env = []string{
			"PATH=" + os.Getenv("PATH"), "HOME=" + d.Home, "FACTORY_CONFIG=" + d.ConfigPath, "ANTHROPIC_BASE_URL=" + w.Model.URL,
			"GOCACHE=" + goEnv[0], "GOMODCACHE=" + goEnv[1], "GOFLAGS=" + os.Getenv("GOFLAGS"), "GOPROXY=off",
		}
		return cmd
	}
	run := func(block string) string {
		t.Helper()
		output, err := shell(block).CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", block, err, output)
		}
		return string(output)
	}
	rig.Contains(t, "the demo", run(demo), "GitHub is simulated", "Closes #", "passed")

	server := shell(serve)
	server.Stderr = t.Output()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGTERM)
		_ = server.Wait()
	}()
	state := daemon.StateDir(filepath.Join(d.Home, ".local", "state", "factory"))
	testkit.Eventually(t, "the daemon", func() bool { return rig.Must(state.Address()) != "" })
	d.API = client.Client{URL: rig.Must(state.Address()), Token: rig.Must(state.Token())}

	issue := w.Label("Greet", "")
	d.Await(issue.Number, work.AwaitingApproval)
	rig.Contains(t, "show and approve", run(decide), "Greet the reader.", "is approved")
	d.Await(issue.Number, work.PROpen)
}

func TestTheDocsLinksLeadSomewhere(t *testing.T) {
	pages := append(rig.Must(filepath.Glob(filepath.Join(testkit.Root(), "*.md"))), rig.Must(filepath.Glob(filepath.Join(testkit.Root(), "docs", "*.md")))...)
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([\w-]+))?\)`), regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, page := range pages {
		for _, match := range link.FindAllStringSubmatch(read(page), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			_, err := os.Stat(target)
			found := err == nil && match[2] == ""
			if err == nil && !found {
				for _, title := range heading.FindAllStringSubmatch(read(target), -1) {
					found = found || strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == match[2]
				}
			}
			if !found {
				t.Errorf("%s: %s leads nowhere", filepath.Base(page), match[0])
			}
		}
	}
}

// Some scripts take too long to be run here, and bash finds a missing function only when it is called.
func TestTheScriptsCallOnlyWhatIsDefined(t *testing.T) {
	library := read(testkit.Root(), "scripts", "lib.sh")
	for _, script := range rig.Must(filepath.Glob(filepath.Join(testkit.Root(), "scripts", "*"))) {
		for _, name := range regexp.MustCompile(`\b(need|want)_[a-z_]+\b`).FindAllString(read(script), -1) {
			if !strings.Contains(library, "\n"+name+"() {") {
				t.Errorf("%s calls %s, which lib.sh lacks", filepath.Base(script), name)
			}
		}
	}
}
