package config

import (
	"reflect"
	"strings"
	"testing"
)

func TestMirrorsAreReadOrRefusedWithoutTheirTokens(t *testing.T) {
	cfg, err := Parse("f", []byte("sandbox: {mirrors: {Cargo: {url: 'sparse+https://Corp.test/index/', token_env: $TOKEN}}}"))
	if want := (Mirrors{Cargo: Mirror{URL: "https://corp.test/index", TokenEnv: "TOKEN"}}); err != nil || !reflect.DeepEqual(cfg.Sandbox.Mirrors, want) {
		t.Fatalf("got %+v, %v", cfg, err)
	}
	for entry, says := range map[string]string{
		"npm: {token_env: TOKEN}":                        "add the key url",
		"npm: {url: 'https://me:hunter2@corp.test'}":     "no secret goes in this file",
		"pypi: {url: 'https://corp.test?key=hunter2'}":   "token_env",
		"go: {url: 'https://corp.test,direct'}":          "is a list",
		"go: {url: 'https://corp.test', scopes: [a]}":    "only npm",
		"npm: {url: 'https://corp.test', scopes: [a=b]}": "a scope of npm",
		"pipy: {url: 'https://corp.test'}":               "pypi",
	} {
		if _, err := Parse("f", []byte("sandbox: {mirrors: {"+entry+"}}")); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", entry, err)
		}
	}
}
