package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPrices(t *testing.T) {
	t.Parallel()
	const model = "eu.anthropic.Own-v1:0"
	load := func(price string) (*Config, error) {
		path := filepath.Join(t.TempDir(), "factory.yaml")
		if err := os.WriteFile(path, []byte("prices:\n  "+model+": "+price+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return Load(path)
	}
	for text, want := range map[string]Price{
		"{input: $3, cached_input: 0.3, output: 15}": {3, 0.3, 15},
		"{input: 3, output: 15}":                     {3, 3, 15},
		"{input: 0, output: 0}":                      {},
	} {
		if cfg, err := load(text); err != nil || len(cfg.Prices) != 1 || cfg.Prices[model] != want {
			t.Errorf("%s: %v, or not %v", text, err, want)
		}
	}
	for text, want := range map[string]string{
		"": "needs input and output", "{input: 3}": "needs input and output", "{input: -1, output: 1}": "not a price", "3": "expected keys",
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want one with %q", text, err, want)
		}
	}
	const free = "{input: 0, output: 0}"
	if _, err := load(free + "\n  sonnet: " + free); err == nil || !strings.Contains(err.Error(), ":3") || !strings.Contains(err.Error(), "is an alias") {
		t.Errorf("the price of an alias, on line 3: %v", err)
	}
}
