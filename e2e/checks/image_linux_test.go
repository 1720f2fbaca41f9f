package checks_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/sim/registry"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// withGreeter is an image with a tool that no host has.
func withGreeter(system registry.Layer, edition string) registry.Image {
	return registry.Image{
		Env:    []string{"PATH=/opt/greeter/bin:/usr/bin", "EDITION=" + edition, "CLAUDE_CODE_USE_BEDROCK=1"},
		Layers: []registry.Layer{system, {registry.File("opt/greeter/bin/greeter", "#!/bin/sh\n"+`echo "$EDITION edition, for $(id -un)"`)}},
	}
}

func TestAnItemWorksInItsImageThoughTheTagMoves(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{PrivateDatabase: true, Script: rig.Implementing(model.Always(
		model.Bash("greeter > greeting.txt; command -v git >> greeting.txt; true"), rig.Implements("done", "Adds the greeting.")))})
	images, system := w.NewRegistry(), w.System("id", "env")
	name := rig.Must(images.Push("acme/ci:1", withGreeter(system, "first")))
	w.Repo.Commit(w.Maintainer, "main", "Name an image", github.Files{
		".factory.yaml": fmt.Sprintf("image: %s\nsetup: [greeter]\nchecks: [greeter]\n", name),
	})
	d := w.NewSmallDaemon(rig.Confinement{Processes: 2000}) // which makes it an ordinary user's
	d.Start()
	issue := w.Label("Greet", "")
	pinned := d.Await(issue.Number, work.AwaitingApproval).Image

	d.Stop()
	rig.Must(images.Push("acme/ci:1", withGreeter(system, "second")))
	d.Start()
	d.Approve(issue.Number)
	it := d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "what the agent's shell wrote", w.PushedFile("greeting.txt"), "first edition, for factory\n")
	rig.Equal(t, "the verdict", it.Verdict.Result, work.CheckPassed)
	rig.Equal(t, "the image of the verdict", it.Verdict.Image, *pinned)
	for _, check := range it.Checks {
		rig.Equal(t, "the output for "+check.Purpose, check.Output, "first edition, for factory")
	}
	rig.Contains(t, "factory show", d.Run("show", w.Ref(issue.Number)), "Image "+name+" ("+pinned.Digest[:19])
}

func TestARegistryIsWaitedOutAndABadImageStopsBeforeAnythingIsSpent(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	images, system := w.NewRegistry(), w.System("id")
	w.Repo.Commit(w.Maintainer, "main", "Name an image", github.Files{".factory.yaml": "{checks: [greeter], image: " + images.Host + "/acme/ci:1}"})
	images.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusBadGateway) })
	d := w.Serve()
	issue := w.Label("Greet", "")
	id := d.AwaitItem(work.Issue, issue.Number, "there", func(view.Item) bool { return true }).ID
	testkit.Eventually(t, "the item to wait for its image", func() bool { return strings.Contains(d.Item(id).WaitingFor, "the image "+images.Host) })

	images.Intercept(nil)
	stops := func(code, words string) {
		t.Helper()
		it := d.Await(issue.Number, work.NeedsHuman)
		rig.Equal(t, "the stop", it.Reason, code)
		rig.Equal(t, "the agent's runs", len(it.Runs), 0)
		rig.Contains(t, "the reason", it.ReasonMessage, words)
		rig.Contains(t, "doctor", d.Try("doctor").Stdout, words)
	}
	w.Env["ANTHROPIC_BASE_URL"] = "http://" + images.Host // for doctor, which tries the credential
	stops("image_missing", "is not in its registry")

	rig.Must(images.Push("acme/ci:1", registry.Image{Layers: []registry.Layer{{registry.File("app", "")}}}))
	d.Run("retry", w.Ref(issue.Number))
	stops("image_unusable", "has no bash")

	rig.Must(images.Push("acme/ci:1", withGreeter(system, "first")))
	d.Run("retry", w.Ref(issue.Number))
	it := d.AwaitDraft(issue.Number, 1)
	rig.Contains(t, "doctor", d.Try("doctor", "--checks").Stdout, it.Image.String(), "`greeter` passed")
}
