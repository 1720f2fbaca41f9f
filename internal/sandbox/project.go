package sandbox

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"

	"github.com/atelier-works/factory/internal/work"
)

// projectRoot holds a Project's directories under bubblewrap.
const projectRoot = "/sandbox"

// FixesPaths reports whether every copy of a Project appears at the same path.
// Virtual environments and the like record theirs, and work only there.
func (s *Sandbox) FixesPaths() bool { return s.mode == Bubblewrap }

// Inside returns spec with Dir, Home and Cache as its command will see them.
func (s *Sandbox) Inside(spec Spec) Spec {
	if spec.Project != "" && s.FixesPaths() {
		spec.Dir = path.Join(projectRoot, "src", spec.Project)
		spec.Home, spec.Cache = path.Join(projectRoot, "home"), path.Join(projectRoot, "cache")
	}
	return spec
}

// LayersCaches reports whether Spec.CacheLayer works here. It takes bubblewrap 0.11
// and a file system that can carry an overlay.
func (s *Sandbox) LayersCaches() bool {
	if known := s.layers.Load(); known != nil {
		return *known
	}
	works, err := s.tryLayer()
	if work.ShortageIn(err) != nil {
		return true // better that a run fails and waits than that it writes to a shared cache
	}
	s.layers.Store(&works)
	return works
}

func (s *Sandbox) tryLayer() (bool, error) {
	if s.mode != Bubblewrap {
		return false, nil
	}
	layer, err := newScratch(s.tempDir)
	if err != nil {
		return false, err
	}
	defer layer.remove()
	result, err := s.Shell(context.Background(), Spec{Project: "probe", CacheLayer: layer.dir}, `mkdir "$GOCACHE"`)
	if result.Starved != nil {
		return false, result.Starved
	}
	return err == nil && (result.ExitCode == 0 || result.Exceeded != nil), err
}

// moveProject takes a Project's directories out of the view, and returns the
// arguments with which bubblewrap shows them at their fixed paths instead.
func moveProject(files view, spec, inside Spec) ([]string, error) {
	if spec.Project == "" {
		return nil, nil
	}
	for _, dir := range realPaths([]string{spec.Dir, spec.Home, spec.Cache}) {
		delete(files.paths, dir)
	}
	args := []string{"--bind", spec.Dir, inside.Dir, "--bind", spec.Home, inside.Home}
	if spec.ReadOnly {
		args[0] = "--ro-bind"
	}
	if spec.CacheLayer == "" {
		return append(args, "--bind", spec.Cache, inside.Cache), nil
	}
	written, scratch := filepath.Join(spec.CacheLayer, "written"), filepath.Join(spec.CacheLayer, "scratch")
	return append(args, "--overlay-src", spec.Cache, "--overlay", written, scratch, inside.Cache),
		errors.Join(os.MkdirAll(written, 0o700), os.MkdirAll(scratch, 0o700))
}
