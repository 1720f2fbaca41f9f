package inspect

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// protection is a set of paths whose change needs a person's approval.
type protection struct {
	what  string
	globs []string // in lower case; one that matches a directory covers its content
}

type protections []protection

var escapeGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// only is the glob that matches one path.
func only(name string) string { return escapeGlob.Replace(strings.ToLower(name)) }

// newProtections returns the built-in protections, which cover the files of the rules for secrets, and those of the extra globs.
func newProtections(rules Rules, extra []string) (protections, error) {
	scanning := []string{".gitleaks.toml", ".gitleaksignore"}
	for _, name := range rules.Files {
		scanning = append(scanning, only(name))
	}
	all := protections{
		{"CI configuration", []string{
			".github/workflows", ".github/actions", "**/action.{yml,yaml}", ".circleci", ".buildkite",
			".gitlab-ci.yml", ".travis.yml", "azure-pipelines.yml", "**/jenkinsfile",
		}},
		{"agent settings", []string{
			"**/.claude", "**/claude.md", "**/claude.local.md", "**/agents.md", "**/.mcp.json",
			"**/.codex", "**/.agents", "**/agents.override.md",
			"**/.cursor", "**/.cursorrules", ".github/copilot-instructions.md",
		}},
		{"code owners", []string{"codeowners", "{.github,docs}/codeowners"}},
		{"submodule settings", []string{".gitmodules"}},
		{"factory's settings", []string{".factory.{yaml,yml}"}},
		{"secret scanning settings", scanning},
	}
	for _, written := range extra {
		glob, valid := parseGlob(written)
		if !valid {
			return nil, fmt.Errorf("the protected path %q is not a valid glob: close or escape its brackets", written)
		}
		all = append(all, protection{"matches " + written, []string{glob}})
	}
	return all, nil
}

// covering says what makes a path protected, or returns "".
func (all protections) covering(name string) string {
	name = strings.ToLower(name)
	if name == ".github" { // as a symlink, it would stand for everything protected beneath it
		return all[0].what
	}
	for candidate := range fromTop(name) {
		for _, p := range all {
			if matchesAny(p.globs, candidate) {
				return p.what
			}
		}
	}
	return ""
}

// through adds the targets of protected symlinks, since editing one edits the protected file.
func (all protections) through(l links) protections {
	extended := slices.Clone(all)
	for _, name := range slices.Sorted(maps.Keys(l)) {
		if what := all.covering(name); what != "" {
			if target, inside := l.resolve(name); inside {
				extended = append(extended, protection{what, []string{only(target)}})
			}
		}
	}
	return extended
}
