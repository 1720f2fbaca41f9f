package config

import (
	"encoding"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
)

// field is one key of a settings struct.
type field struct {
	name  string
	index int
	typ   reflect.Type
	tag   reflect.StructTag
}

func fieldsOf(typ reflect.Type) (fields []field) {
	for i := range typ.NumField() {
		declared := typ.Field(i)
		described := declared
		if typ == reflect.TypeFor[RepoOverrides]() {
			described, _ = reflect.TypeFor[RepoSettings]().FieldByName(declared.Name)
		}
		if name, _, _ := strings.Cut(described.Tag.Get("json"), ","); name != "-" {
			fields = append(fields, field{name: name, index: i, typ: declared.Type, tag: described.Tag})
		}
	}
	return fields
}

// isSection reports whether typ is written as keys, not as one value.
func isSection(typ reflect.Type) bool {
	return typ.Kind() == reflect.Struct && !typ.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// allKeys lists every key of the config in full, like budget.run_usd.
var allKeys = sync.OnceValue(func() []string { return keysOf(reflect.TypeFor[Config](), "") })

func keysOf(typ reflect.Type, prefix string) (keys []string) {
	switch {
	case typ == reflect.TypeFor[Workflow](): // its keys mean nothing elsewhere, and steps hold steps
	case typ == reflect.TypeFor[map[string]MCPServer]():
		return keysOf(typ.Elem(), prefix+".NAME")
	case typ.Kind() == reflect.Map:
		return keysOf(typ.Elem(), prefix+".OWNER/NAME")
	case typ.Kind() == reflect.Slice:
		return keysOf(typ.Elem(), prefix)
	case isSection(typ):
		for _, f := range fieldsOf(typ) {
			key := join(prefix, f.name)
			keys = append(append(keys, key), keysOf(f.typ, key)...)
		}
	}
	return keys
}

func join(prefix, name string) string {
	if prefix == "" {
		return name
	}
	return prefix + "." + name
}

func lastName(key string) string { return key[strings.LastIndex(key, ".")+1:] }

// fold makes run_usd, run-usd, runUSD and "Run USD" the same.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(narrow(name)))
}

var secretLike = regexp.MustCompile(`token|secret|passw|credential|key$|webhook|database|dsn`)

// unknownKey says what to do about a key that is none of fields.
func (d *decoder) unknownKey(name string, fields []field) string {
	typed := fold(name)
	typed = typed[:min(len(typed), 64)]
	nearest, distance := "", len(typed)+64
	for _, f := range fields {
		apart := levenshtein.ComputeDistance(typed, fold(f.name))
		if len(typed) >= 3 && (strings.Contains(fold(f.name), typed) || strings.Contains(typed, fold(f.name))) {
			apart = min(apart, 3)
		}
		if apart < distance {
			nearest, distance = f.name, apart
		}
	}
	var elsewhere []string
	for _, key := range allKeys() {
		if fold(lastName(key)) == typed || fold(key) == typed {
			elsewhere = append(elsewhere, key)
		}
	}
	switch {
	case len(elsewhere) > 0 && d.operator:
		return fmt.Sprintf("%s is not a key here: nest it, indented, as %s", quote(name), strings.Join(elsewhere, " or "))
	case len(elsewhere) > 0 && distance > 2:
		return fmt.Sprintf("%s is not a key of a repository's file: ask the operator to set it in factory's config", quote(name))
	case distance > 2 && secretLike.MatchString(typed):
		return fmt.Sprintf("%s looks like a secret, and none goes in this file: %s", quote(name), d.whereSecretsGo(typed))
	case distance <= max(3, len(typed)/2):
		return fmt.Sprintf("unknown key %s: did you mean %s?", quote(name), nearest)
	}
	return fmt.Sprintf("unknown key %s: remove it, or see factory config schema (the nearest is %s)", quote(name), nearest)
}

func (d *decoder) whereSecretsGo(folded string) string {
	if !d.operator {
		return "ask the operator to put it in the environment and name it in setup_secrets"
	}
	for _, guess := range []struct{ word, variable string }{
		{"database", "FACTORY_DATABASE_URL"}, {"dsn", "FACTORY_DATABASE_URL"},
		{"slack", "SLACK_WEBHOOK_URL"}, {"eventssecret", "FACTORY_EVENTS_SECRET"},
		{"webhooksecret", "FACTORY_WEBHOOK_SECRET"}, {"webhook", "DISCORD_WEBHOOK_URL or SLACK_WEBHOOK_URL"},
		{"clientsecret", "FACTORY_OAUTH_CLIENT_SECRET"}, {"apikey", "ANTHROPIC_API_KEY or OPENAI_API_KEY"},
		{"oauthtoken", "CLAUDE_CODE_OAUTH_TOKEN"}, {"apitoken", "FACTORY_API_TOKEN"},
		{"signing", "FACTORY_SIGNING_KEY"}, {"key", "FACTORY_GITHUB_APP_KEY"},
	} {
		if strings.Contains(folded, guess.word) {
			return "set it in the environment, as " + guess.variable
		}
	}
	return "set it in the environment, as with GITHUB_TOKEN"
}
