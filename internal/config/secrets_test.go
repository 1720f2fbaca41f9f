package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/secret"
)

func TestSecretsComeFromVariablesFilesAndCredentials(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "key"), "\uFEFFfrom-a-file\r\n")
	write(t, filepath.Join(dir, "NPM_TOKEN"), "from-systemd\n")
	write(t, filepath.Join(dir, "FACTORY_API_TOKEN"), "")
	env := map[string]string{
		"GH_TOKEN": "from-a-variable\n", "TWO_TOKEN": "for-an-owner", "CREDENTIALS_DIRECTORY": dir,
		"ANTHROPIC_API_KEY_FILE": filepath.Join(dir, "key"),
		"FACTORY_DATABASE_URL":   "postgres://me:long-password@db/factory",
	}
	load := func() (*config.Secrets, error) {
		return config.LoadSecrets(parse(t, everything), func(name string) string { return env[name] })
	}
	s, err := load()
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Join([]string{s.GitHubToken.Reveal(), s.AnthropicAPIKey.Reveal(), s.Named["NPM_TOKEN"].Reveal()}, " ")
	if got != "from-a-variable from-a-file from-systemd" || len(s.Files) != 2 || !s.APIToken.IsZero() {
		t.Errorf("read %q from %q", got, s.Files)
	}
	var masker secret.Masker
	masker.Add(s.All()...)
	if masked := masker.Mask(got + " for-an-owner long-password"); strings.Contains(masked, "-") {
		t.Errorf("All leaves %q", masked)
	}

	env["TWO_TOKEN"], env["ANTHROPIC_API_KEY_FILE"] = "", filepath.Join(dir, "absent")
	_, err = load()
	for _, want := range []string{"TWO_TOKEN is not set", "read ANTHROPIC_API_KEY_FILE"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("LoadSecrets: %v, want %s", err, want)
		}
	}
}

func TestATokenThatCannotBeSentIsRefused(t *testing.T) {
	for name, value := range map[string]string{
		"GITHUB_TOKEN": `"made-up"`, "GH_TOKEN": "Bearer made-up", "TWO_TOKEN": "made-up\u200B",
		"CLAUDE_CODE_OAUTH_TOKEN": "made-up\n  wrapped", "ANTHROPIC_API_KEY": "'made-up'",
	} {
		env := map[string]string{"TWO_TOKEN": "good", "NPM_TOKEN": "any text will do", name: value}
		_, err := config.LoadSecrets(parse(t, everything), func(name string) string { return env[name] })
		if message := fmt.Sprint(err); !strings.HasPrefix(message, name+" holds a") || strings.ContainsAny(message, "\n") || strings.Contains(message, "made-up") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestGHTokenAsksForTheConfiguredHost(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	script := "#!/bin/sh\n[ \"$*\" = 'auth token --hostname ghe.test' ] && echo made-up\n"
	if err := os.WriteFile(filepath.Join(dir, "gh"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	for server, want := range map[string]string{"https://ghe.test": "made-up", "https://other.test": ""} {
		if got := config.GHToken(t.Context(), server).Reveal(); got != want {
			t.Errorf("%s: got %q, want %q", server, got, want)
		}
	}
}

func TestATokenThatIsNotUsedIsNotJudged(t *testing.T) {
	t.Parallel()
	env := map[string]string{"GITHUB_TOKEN": "made-up", "GH_TOKEN": "a vault's reference", "FACTORY_API_TOKEN": "for-the-api"}
	getenv := func(name string) string { return env[name] }
	if _, err := config.LoadSecrets(config.Default(), getenv); err != nil {
		t.Errorf("the daemon: %v", err)
	}
	env["ANTHROPIC_API_KEY"] = "a vault's reference"
	if token, err := config.LoadAPIToken(getenv); err != nil || token.Reveal() != "for-the-api" {
		t.Errorf("a client did not get its token: %v", err)
	}
}
