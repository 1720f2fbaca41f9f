// Package providertest chooses a provider for a test, and has a mock of each on loopback.
package providertest

import (
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/provider"
	"github.com/atelier-works/factory/internal/secret"
)

// New is the provider that a daemon with just these variables would choose.
func New(tb testing.TB, env map[string]string) *provider.Provider {
	tb.Helper()
	chosen, err := Select(tb, env)
	if err != nil {
		tb.Fatal(err)
	}
	return chosen
}

// Select is New for variables that may be wrong.
func Select(tb testing.TB, env map[string]string) (*provider.Provider, error) {
	tb.Helper()
	getenv := func(name string) string {
		if name == "CREDENTIALS_DIRECTORY" {
			return tb.TempDir() // and not that of a factory which is installed on this machine
		}
		return env[name]
	}
	secrets, err := config.LoadSecrets(config.Default(), getenv)
	if err != nil {
		return nil, err
	}
	masker := new(secret.Masker)
	masker.Add(secrets.All()...)
	way, err := gateway.New(masker)
	if err != nil {
		return nil, err
	}
	var variables []string
	for name, value := range env {
		variables = append(variables, name+"="+value)
	}
	return provider.Environment{Secrets: secrets, Variables: variables, Gateway: way}.Select(tb.Context())
}
