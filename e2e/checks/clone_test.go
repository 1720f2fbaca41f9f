package checks_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

func TestTheTreeIsAnOrdinaryClone(t *testing.T) {
	t.Parallel()
	const settings = `
setup: [git config core.hooksPath .hooks, git describe --tags > version]
checks:
  - test "$(cat version)" = v1.2.0 -a "$(git config core.hooksPath)" = .hooks
  - git describe --tags | grep '^v1.2.0' && git merge-base --is-ancestor origin/main HEAD
  - test -z "$(git status --porcelain)" && test "$(grep -c "$(printf '\r')" build.cmd)" = 3
`
	w := prepare(t, project(settings, github.Files{".gitignore": "version", ".gitattributes": "*.cmd text eol=crlf", "build.cmd": "one\ntwo\nthree\n"}),
		`set -e; echo junk > greet.sh; git checkout -- greet.sh; echo junk > run; git stash -q; git log --oneline main origin/HEAD
		sed -i s/two/2/ build.cmd; git commit -qam Mine; echo hello > greeting.txt; echo it all worked`)
	w.Repo.Tag("v1.2.0", "main")
	j := label(w.Serve())
	it := j.approve(work.PROpen)

	rig.Contains(t, "the agent's commands", w.Model.Conversations(model.Implement)[0].Results[0].Text, "it all worked")
	rig.Equal(t, "the verdict", it.Verdict.Result, work.CheckPassed)
	rig.Equal(t, "the file with other line endings", j.PushedFile("build.cmd"), "one\n2\nthree\n")
	rig.Equal(t, "files in the change", strings.Count(j.Run("diff", w.Ref(j.issue.Number)), "diff --git"), 2)
	rig.Equal(t, "commits", len(w.Repo.Log("main.."+it.Verdict.SHA)), 1)
}

func TestSubmodulesAndLargeFilesAreThereOrSaidToBeAbsent(t *testing.T) {
	t.Parallel()
	var visits atomic.Int32
	inside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	defer inside.Close()
	w := prepare(t, project("", nil), addShout)
	files := github.Files{
		".factory.yaml": `
setup: [git submodule update --init public listed]
checks: ['test "$(cat public/case listed/case data/model.bin)" = public,listed,weights -a ! -e unlisted/case']
lfs: [data/]`,
		".gitattributes": "*.bin filter=lfs -text", "data/model.bin": w.Repo.StoreLFS("weights"), "video.bin": w.Repo.StoreLFS("frames"),
	}
	addresses := map[string]string{"local": "/etc", "inside": inside.URL + "/repo.git"}
	for _, name := range []string{"public", "listed", "unlisted"} {
		repo := w.GitHub.AddRepo("acme/"+name, github.RepoOptions{Files: github.Files{"case": name + ","}, Anonymous: name == "public", Private: name != "public"})
		files[name], addresses[name] = github.Submodule(repo.Head("main")), "../"+name+".git"
	}
	files["local"], files["inside"] = files["public"], files["public"]
	for name, address := range addresses {
		files[".gitmodules"] += fmt.Sprintf("[submodule %q]\npath = %[1]s\nurl = %s\n", name, address)
	}
	w.Repo.Commit(w.Maintainer, "main", "Add the cases", files)
	w.Config.PerRepo = map[string]config.RepoOverrides{rig.RepoName: {PrivateSubmodules: []string{"acme/listed"}}}
	j := label(w.Serve())
	it := j.approve(work.PROpen)

	rig.Equal(t, "the verdict", fmt.Sprint(it.Verdict.Result, " ", it.Verdict.Checks[0].Obstacle.Code), "unverified incomplete_clone")
	rig.Equal(t, "what the approver learns", it.Baseline.Result, work.CheckUnverified)
	rig.Contains(t, "the prompt", j.round(1, 1), "must pass with it")
	rig.Equal(t, "files in the change", strings.Count(j.Run("diff", w.Ref(j.issue.Number)), "diff --git"), 1)
	for where, text := range map[string]string{"the prompt": j.round(1, 1), "the description": j.description(), "doctor": j.Try("doctor").Stdout} {
		rig.Contains(t, where, work.Line(text), "`unlisted` is empty", "`local` is empty, because its address is a local path",
			"`inside` is empty", "not on the public internet", "only pointers", "video.bin")
		rig.Lacks(t, where, work.Line(text), "`public` is empty", "`listed` is empty", "`data/model.bin`")
	}
	rig.Contains(t, "the remedy", j.description(), "`acme/unlisted` under `private_submodules`")
	rig.Equal(t, "requests to a private address", visits.Load(), 0)
	for _, request := range w.GitHub.Requests(github.RouteGitRefs) {
		if strings.Contains(request.Path, "public") || strings.Contains(request.Path, "unlisted") {
			rig.Equal(t, "the credential went to "+request.Path, request.HasCredential, false)
		}
	}
}
