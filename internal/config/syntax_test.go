package config_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/atelier-works/factory/internal/config"
)

// lookLikeMistakes are lines that the repairs would change, if they met them outside a string.
var lookLikeMistakes = []string{
	"use #fff", "colour: use #fff", "- use #fff", "note: [a] #b", "- @alice", "run: *.go", "- ! grep x", "say: “hello”",
	"注意：a", "key：value", "draft:yes", "a :  b", "\u3000indented", "-\u3000entry", "a: b\u00A0#c", "a: |", "\tb",
}

func expectAsLibrary(t *testing.T, text, valid string) {
	t.Helper()
	var want struct {
		Instructions string
		Checks       []string
	}
	if err := yaml.Unmarshal([]byte(valid), &want); err != nil {
		t.Fatalf("%q: %v", valid, err)
	}
	got, err := config.ParseRepoSettings([]byte(text))
	if err != nil || got.Instructions != want.Instructions || !reflect.DeepEqual(got.Checks, want.Checks) {
		t.Errorf("%q gives %q and %q (%v), want %q", text, got.Instructions, got.Checks, err, want)
	}
}

func TestValidYAMLIsReadAsTheLibraryReadsIt(t *testing.T) {
	texts := []string{
		"instructions: “hello”", "instructions: a\u3000#b", "instructions: a\n  - @b\n  c：d", "instructions: !!str 5",
		"instructions: \"a\n```\nb\"", "instructions: |\n  a\n     \n  \u3000\n  b\n",
	}
	for _, line := range lookLikeMistakes {
		for _, form := range []string{
			"instructions: \"a\n  %s\n  b\"", "instructions: 'a\n  %s\n  b'", "instructions:\n  \"a\n  %s\"",
			"instructions: |\n  a\n  %s\n", "instructions: >-\n  a\n  %s\n", "checks:\n- 'a\n  %s'", "checks: [a, \"b\n  %s\"]",
		} {
			texts = append(texts, fmt.Sprintf(form, line))
		}
	}
	for _, text := range texts {
		expectAsLibrary(t, text, text)
	}
}

func TestARepairElsewhereLeavesAQuotedStringAlone(t *testing.T) {
	for _, line := range lookLikeMistakes {
		for _, form := range []string{"instructions: \"a \\\"\n  %s\n  b\"", "instructions: 'it''s\n  %s\n  b'", "checks:\n- \"a\n  %s\""} {
			valid := fmt.Sprintf(form, line)
			expectAsLibrary(t, valid+"\u3000# why\nenv:\n\tA: b\n", valid)
		}
	}
}

func TestValidYAMLThatCannotBeTheSettingsIsRepaired(t *testing.T) {
	for text, meant := range map[string]string{
		"checks：make":                         "checks: [make]",
		"checks:\n  -\u3000a\n  -\u3000b":     "checks: [a, b]",
		"checks:\n  － a":                      "checks: [a]",
		"checks:\n  - ! grep x":               "checks: ['! grep x']",
		"# 一\u2028\nchecks: !grep x":          "checks: ['!grep x']",
		"instructions: a\nenv:\n\u3000A: b\n": "instructions: a",
	} {
		expectAsLibrary(t, text, meant)
	}
}

func TestAQuoteThatOnlyTheRepairsCloseStillLoads(t *testing.T) {
	expectAsLibrary(t, "instructions: \"a\n  b: c # 5\"\n  e\"", "instructions: 'a b: c e'")
}

func TestTheRepairsAddNoFaultToValidYAML(t *testing.T) {
	_, err := config.ParseRepoSettings([]byte("checks: [\"a\n  b: use #fff\"]\ndraft: maybe"))
	if want := ".factory.yaml:3: draft:"; !strings.HasPrefix(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}
