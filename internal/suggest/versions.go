package suggest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/pelletier/go-toml/v2"
)

// want is what a file says about a language's version. With no Text, it says nothing.
type want struct {
	Entry
	rule string // a range, as npm writes them
	tag  string // the version to choose, if the file names one
}

func atLeast(source, version string) want {
	if version == "" {
		return want{}
	}
	return want{Entry: Entry{version + " or later", source}, rule: ">=" + version}
}

// pin reads a version as the version managers write it, such as v20.11.1 or temurin-21.0.2+13.
func (l *language) pin(source, text string) want {
	w := want{Entry: Entry{text, source}, tag: l.number(text)}
	switch {
	case w.tag == "":
	case l.partsToMatch == 0:
		w.rule = ">=" + w.tag
	default:
		w.tag = leading(w.tag, l.partsToMatch)
		w.rule = w.tag
	}
	return w
}

// number returns the version in a text, or "" if that is a name such as lts/*, nightly or pypy3.10.
func (l *language) number(text string) string {
	if l == java {
		return submatch(`^(?:[a-z-]+-)?(?:1\.)?(\d+)`, text)
	}
	return submatch(`^(?:v|ruby-)?(\d+(?:\.\d+){0,2})(?:\.x)?$`, text)
}

func leading(version string, parts int) string {
	all := strings.Split(version, ".")
	return strings.Join(all[:min(parts, len(all))], ".")
}

// firstWord skips comments.
func firstWord(text string) string { return submatch(`(?m)^\s*([^\s#]+)`, text) }

// pins are what the files of version managers say.
func (p *project) pins(l *language) (all []want) {
	own := []string{"." + l.aliases[0] + "-version"}
	if l == node {
		own = append(own, ".nvmrc")
	}
	for _, name := range own {
		all = append(all, l.pin(name, firstWord(p.files.text(name))))
	}
	line := `(?m)^(?:` + strings.Join(l.aliases, "|") + `)[ \t]+([^\s#]+)`
	all = append(all, l.pin(".tool-versions", submatch(line, p.files.text(".tool-versions"))))

	name := p.files.first("mise.toml", ".mise.toml", ".config/mise.toml")
	var mise struct{ Tools map[string]any }
	if err := toml.Unmarshal([]byte(p.files.text(name)), &mise); err != nil {
		p.leaveOutUnreadable(Entry{"its versions", name}, err)
	}
	for _, alias := range l.aliases {
		all = append(all, l.pin(name, miseVersion(mise.Tools[alias])))
	}
	return all
}

// miseVersion reads a version, a table that has one, or a list of either, of which the first is in force.
func miseVersion(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case map[string]any:
		return miseVersion(value["version"])
	case []any:
		if len(value) > 0 {
			return miseVersion(value[0])
		}
	}
	return ""
}

// comparableWants keeps the wants that a version can be compared with.
func (p *project) comparableWants(wants []want) []want {
	return slices.DeleteFunc(wants, func(w want) bool {
		_, err := semver.NewConstraint(w.rule)
		if w.Text != "" && err != nil {
			p.leaveOut(Entry{"the version " + w.Text, w.Source}, "it is no number to compare with")
		}
		return w.Text == "" || err != nil
	})
}

// firstUnmet returns the first of the wants that a version does not meet.
func firstUnmet(wants []want, version string) (want, bool) {
	parsed, err := semver.NewVersion(version)
	for _, w := range wants {
		if rule, _ := semver.NewConstraint(w.rule); err == nil && !rule.Check(parsed) { // comparableWants has read the rule
			return w, true
		}
	}
	return want{}, false
}

// newestOf is a version as late as any that an image's tag, such as 3.12, can stand for.
func newestOf(tag string) string { return leading(tag+".999.999", 3) }

// tagFor returns the version of a stack's image: one that is pinned, or else one that
// the dev container or CI uses, or a usual one. It is the first that meets every want.
func (p *project) tagFor(s stack, container devContainer) Entry {
	var choices []Entry
	for _, w := range s.wants {
		choices = append(choices, Entry{w.tag, w.Source})
	}
	choices = append(append(choices, container.versionOf(s.language)), p.ciVersions(s.language)...)
	for _, tag := range s.usualTags {
		choices = append(choices, Entry{tag, s.manifest})
	}
	for _, w := range s.wants {
		choices = append(choices, Entry{leading(regexp.MustCompile(`\d+(\.\d+)?`).FindString(w.rule), max(s.partsToMatch, 1)), w.Source})
	}
	choices = slices.DeleteFunc(choices, func(choice Entry) bool {
		return choice.Text == "" || s.language == python && !strings.Contains(choice.Text, ".") // uv has no image for just "3"
	})
	for _, choice := range choices {
		if _, refused := firstUnmet(s.wants, newestOf(choice.Text)); !refused {
			return choice
		}
	}
	return choices[0] // the files contradict each other, which cannotBuild then says
}
