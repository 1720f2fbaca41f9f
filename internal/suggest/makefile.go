package suggest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// makefile is as much of a Makefile as tells what a target runs.
type makefile struct {
	name      string
	rules     map[string]rule
	variables map[string]string
}

type rule struct{ prerequisites, recipe []string }

var (
	assignment = regexp.MustCompile(`^(?:export\s+)?(\w+)\s*[:?]*=\s*([^#]*)`)
	ruleHead   = regexp.MustCompile(`^([^\s:=#][^:=#]*)::?([^=#;]*)(?:;(.*)|#.*)?$`)
	reference  = regexp.MustCompile(`\$\$|\$[({]\w+[)}]`)
)

func readMakefile(files Files) makefile {
	m := makefile{
		name: files.first("GNUmakefile", "makefile", "Makefile"), rules: map[string]rule{},
		variables: map[string]string{"MAKE": "make", "CC": "cc", "CXX": "g++"},
	}
	var targets []string
	add := func(prerequisites []string, line string) {
		for _, target := range targets {
			r := m.rules[target]
			m.rules[target] = rule{append(r.prerequisites, prerequisites...), append(r.recipe, strings.TrimLeft(line, "\t @+-"))}
		}
	}
	for line := range strings.SplitSeq(strings.ReplaceAll(files.text(m.name), "\\\n", " "), "\n") {
		if strings.HasPrefix(line, "\t") {
			add(nil, line)
		} else if match := assignment.FindStringSubmatch(line); match != nil {
			m.variables[match[1]] = match[2]
		} else if match := ruleHead.FindStringSubmatch(line); match != nil {
			targets = strings.Fields(match[1])
			add(strings.Fields(match[2]), match[3])
		}
	}
	return m
}

func (m makefile) has(target string) bool {
	_, found := m.rules[target]
	return found
}

// lines returns what the shell is given for some targets and all that they depend on.
func (m makefile) lines(targets []string) (all []string) {
	targets = slices.Clone(targets)
	for seen := map[string]bool{}; len(targets) > 0; targets = targets[1:] {
		if target := targets[0]; !seen[target] {
			seen[target], targets = true, append(targets, m.rules[target].prerequisites...)
			for _, line := range m.rules[target].recipe {
				all = append(all, reference.ReplaceAllStringFunc(line, m.value))
			}
		}
	}
	return all
}

// value goes one level deep, which is enough for the usual GO ?= go. What is left counts as unknown.
func (m makefile) value(reference string) string {
	if reference == "$$" {
		return "$"
	}
	if value, found := m.variables[strings.Trim(reference, "$(){}")]; found {
		return value
	}
	return reference
}

func (p *project) lacksTarget(s stack, c check) string {
	targets := slices.DeleteFunc(slices.Clone(c.words[1:]), func(word string) bool { return strings.HasPrefix(word, "-") || strings.Contains(word, "=") })
	for _, target := range targets {
		if !p.makefile.has(target) {
			return "no Makefile has the target " + work.Code(target)
		}
	}
	for _, line := range p.makefile.lines(targets) {
		if why := p.obstacleIn("its recipe", line, s, ""); why != "" {
			return why
		}
	}
	return ""
}
