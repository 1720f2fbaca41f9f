package workspace

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sandbox"
	sim "github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/registry"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

// imageFixture has a registry too, and a script for an agent.
type imageFixture struct {
	*fixture
	registry *registry.Server
	system   registry.Layer
	agent    string
}

func newImageFixture(t *testing.T, mode string) *imageFixture {
	t.Helper()
	f := &imageFixture{registry: registry.Start(), agent: t.TempDir() + "/agent"}
	t.Cleanup(f.registry.Close)
	testkit.WithoutRegistryCredentials(t)
	f.fixture = newFixture(t, sandbox.Options{Mode: mode, AllowHosts: []string{f.registry.Host}}, sim.Files{"README": ""})
	f.ok(os.WriteFile(f.agent, []byte("#!/bin/sh\n"), 0o700))
	f.AgentPrograms = func(*config.Config) []string { return []string{f.agent} }
	var err error
	f.system, err = registry.System()
	f.ok(err)
	return f
}

// planIn pushes an image under the one tag, and returns a plan that has pinned it.
func (f *imageFixture) planIn(id int, image registry.Image) (Plan, error) {
	f.t.Helper()
	var err error
	f.settings.Image, err = f.registry.Push("acme/ci:1", image)
	f.ok(err)
	plan := f.plan(id)
	plan.Source.Image, err = f.PinImage(f.t.Context(), f.settings.Image)
	return plan, err
}

func (f *imageFixture) withVersion(id int, version string) Plan {
	f.t.Helper()
	plan, err := f.planIn(id, registry.Image{Env: []string{"VERSION=" + version, "WHOSE=the image's"}, Layers: []registry.Layer{f.system}})
	f.ok(err)
	return plan
}

func TestAPreparedTreeBelongsToADigest(t *testing.T) {
	f := newImageFixture(t, sandbox.Bubblewrap)
	f.settings.Setup, f.settings.Env = []string{`echo "$VERSION, $WHOSE"`}, map[string]string{"WHOSE": "the repository's"}
	first := f.withVersion(1, "1")
	f.atBase(first)
	f.atBase(f.withVersion(2, "2"))
	space := f.atBase(another(first, 3))
	f.setupPrinted("1, the repository's", "2, the repository's")

	obstacle, _ := f.run(space, "git status").Obstacle()
	equal(t, "the remedy", obstacle.Next, "Add `git` to the image `"+f.settings.Image+"`, or name another `image`.")
}

func TestImagesCountAgainstTheCacheUnlessInUse(t *testing.T) {
	f := newImageFixture(t, sandbox.Bubblewrap)
	f.atBase(f.withVersion(1, "1"))
	space, err := f.Enter(t.Context(), f.withVersion(2, "2"))
	f.ok(err)
	f.ok(space.Show(t.Context(), space.plan.Base))
	f.prints(space, "echo $VERSION", "2")
	imagesAfterTrim := func() int {
		f.ok(f.Trim(t.Context()))
		all, err := f.Images.List()
		f.ok(err)
		return len(all)
	}
	f.Config().Sandbox.CacheSize = 1
	equal(t, "images while one is in use", imagesAfterTrim(), 1)
	f.prints(space, "echo $VERSION", "2")
	space.Leave()
	equal(t, "images afterwards", imagesAfterTrim(), 0)
}

func TestAnImageInWhichTheAgentCannotWorkStops(t *testing.T) {
	for name, c := range map[string]struct {
		mode, agent string
		entry       registry.Entry
		code, words string
	}{
		"no bubblewrap": {mode: sandbox.None, entry: registry.File("a", ""), code: "image_needs_bubblewrap", words: "`none`"},
		"no shell":      {entry: registry.File("usr/bin/.wh.bash", ""), code: "image_unusable", words: "has no bash"},
		"broken shell":  {entry: registry.File("usr/bin/bash", "for another processor"), code: "image_unusable", words: "exec format error"},
		"no Node":       {agent: "#!/bin/sh\nexec node", entry: registry.File("a", ""), code: "image_unusable", words: "node: not found"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newImageFixture(t, c.mode)
			f.ok(os.WriteFile(f.agent, []byte(c.agent), 0o700))
			plan, err := f.planIn(1, registry.Image{Layers: []registry.Layer{f.system, {c.entry}}})
			if err == nil {
				_, err = f.Recipe(t.Context(), plan)
			}
			stop, ok := errors.AsType[*work.Stop](err)
			if !ok || stop.Reason.Code != c.code || stop.Retry != work.Afresh || !strings.Contains(stop.Reason.Message, c.words) {
				t.Errorf("got %+v (%v), want %s with %q", stop, err, c.code, c.words)
			}
		})
	}
}
