// Package rig runs the built binary for end-to-end tests: against real
// PostgreSQL, git and Claude Code, with GitHub, Discord and the model simulated.
package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/atelier-works/factory/internal/testkit"
)

const binaryVariable = "FACTORY_TEST_BINARY"

// Main is the TestMain of an end-to-end package. It builds the binary, unless
// FACTORY_TEST_BINARY names one.
func Main(m *testing.M) {
	if os.Getenv(binaryVariable) == "" {
		dir, err := os.MkdirTemp("", "factory-binary-")
		if err == nil {
			defer os.RemoveAll(dir)
			err = build(filepath.Join(dir, "factory"))
		}
		if err != nil {
			panic(err)
		}
	}
	m.Run()
}

func build(path string) error {
	cmd := exec.Command("go", "build", "-o", path, "./cmd/factory")
	cmd.Dir = testkit.Root()
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build factory: %w\n%s", err, output)
	}
	return os.Setenv(binaryVariable, path)
}

// Binary is the path of the built factory.
func Binary() string { return os.Getenv(binaryVariable) }
