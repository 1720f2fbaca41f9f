package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/registry"
)

// unpackedImage compares checks that do nothing on the host and in an image, from the start of one to that of the next.
func unpackedImage(l *lab) []line {
	const runs, target = 41, 50 * time.Millisecond
	w, images := l.newWorld(0, 0).quick(), registry.Start()
	l.onClear(images.Close)
	name := must(images.Push("acme/ci:1", registry.Image{Layers: []registry.Layer{must(registry.System())}}))
	w.config.Sandbox.AllowHosts, w.config.Sandbox.ReadPaths = []string{images.Host}, []string{l.binary} // the stand-in agent starts the binary
	var settings strings.Builder
	settings.WriteString("checks:\n")
	for n := range runs {
		fmt.Fprintf(&settings, "  - 'echo $EPOCHREALTIME # %d'\n", n)
	}
	plain := w.addRepo("acme/plain", github.Files{".factory.yaml": settings.String()})
	contained := w.addRepo("acme/contained", github.Files{".factory.yaml": settings.String() + "image: " + name})
	h := w.serve()
	usualRun := func(repo *github.Repo) time.Duration {
		h.deliver(w.label(repo))
		return awaitValue[time.Duration](w, "the checks on the base", `
			SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY gap) * interval '1 second' FROM (
				SELECT c.output::float8 - lag(c.output::float8) OVER (ORDER BY c.output::float8) AS gap
				FROM check_results c JOIN work_items i ON i.id = c.item_id WHERE i.repo_id = $1
			) gaps HAVING count(*) = $2`, repo.ID, runs)
	}
	onHost, inImage := usualRun(plain), usualRun(contained)
	return []line{{
		"What an unpacked image adds to a run", fmt.Sprintf("%s (%s against %s)", show(inImage-onHost), show(inImage), show(onHost)),
		"under " + show(target), inImage-onHost < target,
	}}
}
