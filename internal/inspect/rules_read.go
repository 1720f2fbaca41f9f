package inspect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/viper"
	"github.com/zricethezav/gitleaks/v8/config"

	"github.com/atelier-works/factory/internal/gitwt"
)

const (
	maxSettings  = 1 << 20
	maxRuleFiles = 3 // as far as gitleaks follows one file's extending another
)

// Rules for secrets are gitleaks' built-in ones, extended by a repository's own.
type Rules struct {
	// Files hold the repository's own: .gitleaks.toml, and then each that the one before it extends.
	Files []string
	// Invalid says why those do not count, if they do not.
	Invalid error

	inForce ruleFile
}

// ReadRules reads the rules of a commit.
func ReadRules(ctx context.Context, mirror *gitwt.Mirror, sha string) (Rules, error) {
	var rules Rules
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &rules.inForce); err != nil {
		return rules, err
	}
	var own []ruleFile
	for name := ".gitleaks.toml"; name != "" && len(own) < maxRuleFiles; name = own[len(own)-1].Extend.Path {
		text, err := readSettings(ctx, mirror, sha, name)
		if errors.Is(err, gitwt.ErrNoFile) && len(own) == 0 {
			return rules, nil
		}
		rules.Files = append(rules.Files, path.Clean(name))
		var file ruleFile
		switch {
		case errors.Is(err, gitwt.ErrNoFile):
			rules.Invalid = fmt.Errorf("it extends %s, which is not in the repository", name)
		case errors.Is(err, gitwt.ErrTooLarge):
			rules.Invalid = fmt.Errorf("%s is larger than %d MiB", name, maxSettings>>20)
		case err != nil:
			return rules, err
		default:
			file, rules.Invalid = parseRules(name, text)
		}
		if rules.Invalid != nil {
			return rules, nil
		}
		own = append(own, file)
	}
	extended, invalid := rules.inForce.extendedByAll(own)
	if rules.Invalid = invalid; invalid == nil {
		rules.inForce = extended
	}
	return rules, nil
}

func readSettings(ctx context.Context, mirror *gitwt.Mirror, sha, name string) ([]byte, error) {
	content, err := mirror.ReadFile(ctx, sha, name, maxSettings)
	return bytes.TrimPrefix(content, []byte("\ufeff")), err // some editors save a byte order mark
}

// parseRules decodes as leniently as gitleaks, which takes one value for a list and a number in quotes.
func parseRules(name string, text []byte) (file ruleFile, err error) {
	decoder := viper.New()
	decoder.SetConfigType("toml")
	if err = decoder.ReadConfig(bytes.NewReader(text)); err == nil {
		err = decoder.Unmarshal(&file)
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return file, fmt.Errorf("%s, line %d: %w", name, line, syntax)
	}
	if err != nil {
		return file, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

// extendedByAll applies files, the last one first, and checks every rule that they touch.
func (f ruleFile) extendedByAll(files []ruleFile) (ruleFile, error) {
	touched := map[string]bool{}
	for _, file := range slices.Backward(files) {
		f = f.extendedBy(file)
		for _, rule := range file.Rules {
			touched[rule.ID] = true
		}
	}
	sample := f
	sample.Rules = slices.DeleteFunc(slices.Clone(f.Rules), func(rule ruleText) bool { return !touched[rule.ID] })
	_, err := sample.compile(func(string) bool { return true })
	return f, err
}

func (f ruleFile) extendedBy(more ruleFile) ruleFile {
	f.Allowlists = slices.Concat(f.Allowlists, more.all())
	f.Rules = slices.DeleteFunc(slices.Clone(f.Rules), func(rule ruleText) bool { return slices.Contains(more.Extend.DisabledRules, rule.ID) })
	standsAlone := !more.Extend.UseDefault && more.Extend.Path == ""
	for _, rule := range more.Rules {
		switch i := slices.IndexFunc(f.Rules, func(known ruleText) bool { return known.ID == rule.ID }); {
		case i < 0:
			f.Rules = append(f.Rules, rule)
		case standsAlone && rule.Regex != "": // its author knows nothing of the other rule's keywords
			f.Rules[i] = rule
		default:
			f.Rules[i] = f.Rules[i].amendedBy(rule)
		}
	}
	return f
}

func (r ruleText) amendedBy(more ruleText) ruleText {
	r.Regex, r.Path = cmp.Or(more.Regex, r.Regex), cmp.Or(more.Path, r.Path)
	r.SecretGroup, r.Entropy = cmp.Or(more.SecretGroup, r.SecretGroup), cmp.Or(more.Entropy, r.Entropy)
	r.Keywords, r.Allowlists = slices.Concat(r.Keywords, more.Keywords), slices.Concat(r.Allowlists, more.all())
	return r
}
