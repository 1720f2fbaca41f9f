package inspect

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/zricethezav/gitleaks/v8/config"
)

// ruleFile is a gitleaks configuration, not yet compiled. gitleaks' own loader
// compiles every rule at a cost of 32 MB, keeps global state, panics at a bad
// pattern and reads any file that the configuration names.
type ruleFile struct {
	Extend     config.Extend
	Rules      []ruleText
	allowTexts `mapstructure:",squash"`
}

type ruleText struct {
	ID, Regex, Path string
	SecretGroup     int
	Entropy         float64
	Keywords        []string
	SkipReport      bool
	allowTexts      `mapstructure:",squash"`
}

type allowTexts struct {
	Allowlist  *allowText
	Allowlists []allowText
}

type allowText struct {
	Condition, RegexTarget                          string
	Commits, Paths, Regexes, StopWords, TargetRules []string
}

func (a allowTexts) all() []allowText {
	if a.Allowlist == nil {
		return a.Allowlists
	}
	return append([]allowText{*a.Allowlist}, a.Allowlists...)
}

// compile builds the rules that could match: those with a keyword that occurs, or with none.
func (f ruleFile) compile(occurs func(keyword string) bool) (config.Config, error) {
	var patterns compiler
	compiled := config.Config{Rules: map[string]config.Rule{}, Keywords: map[string]struct{}{}, Path: ".gitleaks.toml"}
	targeted := map[string][]*config.Allowlist{}
	for _, text := range f.all() {
		list := patterns.allowlists(text)
		if len(text.TargetRules) == 0 {
			compiled.Allowlists = append(compiled.Allowlists, list...)
		}
		for _, id := range text.TargetRules {
			targeted[id] = append(targeted[id], list...)
		}
	}
	for _, text := range f.Rules {
		keywords := slices.DeleteFunc(lowered(text.Keywords), func(word string) bool { return !occurs(word) })
		if len(keywords) == 0 && len(text.Keywords) > 0 {
			continue
		}
		for _, word := range keywords {
			compiled.Keywords[word] = struct{}{}
		}
		rule := config.Rule{
			RuleID:      text.ID,
			Regex:       patterns.optional(text.Regex),
			Path:        patterns.optional(text.Path),
			SecretGroup: text.SecretGroup,
			Entropy:     text.Entropy,
			Keywords:    keywords,
			SkipReport:  text.SkipReport,
		}
		if patterns.err == nil { // before it has its allow-lists, which are dear to validate
			patterns.err = rule.Validate()
		}
		rule.Allowlists = append(patterns.allowlists(text.all()...), targeted[text.ID]...)
		compiled.Rules[text.ID] = rule
	}
	return compiled, patterns.err
}

// compiler compiles patterns and gathers their errors.
type compiler struct {
	err error
}

func (c *compiler) optional(pattern string) *regexp.Regexp {
	if pattern == "" {
		return nil
	}
	compiled, err := regexp.Compile(pattern)
	c.err = errors.Join(c.err, err)
	return compiled
}

func (c *compiler) each(patterns []string) []*regexp.Regexp {
	var all []*regexp.Regexp
	for _, pattern := range patterns {
		if compiled := c.optional(pattern); compiled != nil {
			all = append(all, compiled)
		}
	}
	return all
}

// allowlists does not call Validate, which spends megabytes on a trie of the stop words.
func (c *compiler) allowlists(texts ...allowText) []*config.Allowlist {
	var lists []*config.Allowlist
	for _, text := range texts {
		list := &config.Allowlist{
			Commits:     text.Commits,
			Paths:       c.each(text.Paths),
			Regexes:     c.each(text.Regexes),
			RegexTarget: text.RegexTarget,
			StopWords:   lowered(text.StopWords),
		}
		if strings.EqualFold(text.Condition, "and") || text.Condition == "&&" {
			list.MatchCondition = config.AllowlistMatchAnd
		}
		if len(list.Commits)+len(list.Paths)+len(list.Regexes)+len(list.StopWords) > 0 {
			lists = append(lists, list)
		}
	}
	return lists
}

func lowered(words []string) []string {
	all := make([]string, len(words))
	for i, word := range words {
		all[i] = strings.ToLower(word)
	}
	return all
}
