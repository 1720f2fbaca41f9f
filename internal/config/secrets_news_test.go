package config_test

import (
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/secret"
)

func TestTheDestinationsSecretsAreMaskedInPartToo(t *testing.T) {
	env := map[string]string{
		"SLACK_WEBHOOK_URL":     "https://slack.example.com/services/T1/B1/madeUpSlackToken",
		"FACTORY_EVENTS_URL":    "https://user:made-up-password@example.com/factory-events/a-made-up-token-in-the-path?key=a-made-up-token-in-the-query",
		"FACTORY_EVENTS_SECRET": "whsec_bWFkZS11cC1tYWRlLXVwLW1hZGUtdXAt",
	}
	secrets, err := config.LoadSecrets(config.Default(), func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	var masker secret.Masker
	masker.Add(secrets.All()...)
	for text, want := range map[string]bool{
		"madeUpSlackToken": true, "made-up-password": true, "a-made-up-token-in-the-path": true, "a-made-up-token-in-the-query": true,
		"bWFkZS11cC1tYWRlLXVwLW1hZGUtdXAt": true, "factory-events": false,
	} {
		if masker.Contains(text) != want {
			t.Errorf("%s is masked: %v", text, !want)
		}
	}
}
