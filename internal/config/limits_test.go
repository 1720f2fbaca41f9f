package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/config"
)

func TestLimitsWithinWhichNothingCouldRunAreRefused(t *testing.T) {
	t.Parallel()
	for limit, least := range map[string]string{"memory: 1B": "64MiB", "processes: 1": "16", "disk: 1KB": "1MiB"} {
		name, _, _ := strings.Cut(limit, ":")
		_, err := config.Parse("f.yaml", []byte("sandbox:\n  limits:\n    "+limit))
		if got := fmt.Sprint(err); !strings.Contains(got, "sandbox.limits."+name) || !strings.Contains(got, "at least "+least) {
			t.Errorf("%s: %v", limit, err)
		}
	}
	parse(t, "sandbox:\n  limits: {memory: 64MiB, processes: 16, disk: 1MiB}")
	parse(t, "sandbox:\n  limits: {processes: 0}")
}
