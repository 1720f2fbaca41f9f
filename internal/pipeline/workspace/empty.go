package workspace

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/sandbox"
)

// EmptyPlace describes the workspace for an agent that needs no repository.
func (s *Space) EmptyPlace() (agent.Place, error) {
	spec := sandbox.Spec{Dir: filepath.Join(s.dir, "empty"), Home: filepath.Join(s.dir, homeDir)}
	place := agent.Place{Sandbox: spec, ConfigDir: filepath.Join(s.dir, conversationDir)}
	return place, errors.Join(os.MkdirAll(spec.Dir, 0o700), os.MkdirAll(spec.Home, 0o700))
}
