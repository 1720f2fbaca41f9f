package sandbox

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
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
func (s *Sandbox) LayersCaches() bool { return s.layers() }

func (s *Sandbox) tryLayer() bool {
	if s.mode != Bubblewrap {
		return false
	}
	layer, err := newScratch(s.tempDir)
	if err != nil {
		return false
	}
	defer layer.remove()
	result, err := s.Shell(context.Background(), Spec{Project: "probe", CacheLayer: layer.dir}, `mkdir "$GOCACHE"`)
	return err == nil && result.ExitCode == 0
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
