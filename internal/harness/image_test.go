package harness_test

import (
	"os"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/harness/harnesstest"
	"github.com/atelier-works/factory/internal/image"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/sim/registry"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestEveryAgentWorksInAnImage(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	images := registry.Start()
	defer images.Close()
	testkit.WithoutRegistryCredentials(t)
	system, err := registry.System("env", testkit.Claude(t))
	must(err)
	name, err := images.Push("acme/ci:1", registry.Image{
		Env:    []string{"PATH=/opt/bin:/usr/bin", "GREETING=hello"},
		Layers: []registry.Layer{system, {registry.File("opt/bin/greet", "#!/bin/sh\necho $GREETING")}},
	})
	must(err)
	box, err := sandbox.Open(t.Context(), sandbox.Options{Mode: sandbox.Bubblewrap, AllowHosts: []string{images.Host}})
	must(err)
	store := &image.Store{Dir: t.TempDir(), Sandbox: box, MaxBytes: func() int64 { return 1 << 30 }, CheckDisk: func() error { return nil }}
	pinned, err := store.Pin(t.Context(), name)
	must(err)
	lease, err := store.Use(t.Context(), pinned)
	must(err)
	defer lease.Release()

	for _, agent := range []work.Agent{work.Claude, work.Codex} {
		r := harnesstest.New(t, agent, model.Always(model.Bash("greet > a.txt; command -v git >> a.txt"), finish))
		r.Sandbox.Project, r.Sandbox.Image = "app", &lease.Image
		r.Sandbox.Env = box.ImageEnv(r.Sandbox)
		r.Run(harness.Done)
		if text, _ := os.ReadFile(r.Path("a.txt")); strings.TrimSpace(string(text)) != "hello" {
			t.Errorf("%s wrote %q:\n%s", agent, text, transcriptOf(r))
		}
	}
}
