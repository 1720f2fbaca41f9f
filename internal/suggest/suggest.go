// Package suggest proposes an image, setup and checks for a repository, from its files and the
// host's tools. It does no I/O, and proposes no command whose program, script or target is absent.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// Suggestion is what to put in a repository's settings.
type Suggestion struct {
	// Image has no Text if the host's own tools will do.
	Image Entry
	// HostLacks says why there is an Image.
	HostLacks     string
	Setup, Checks []Entry
	LeftOut       []Omission
}

// Entry is a command or an image, and the file that it follows from.
type Entry struct{ Text, Source string }

// Omission is something that the repository's files speak for, and that is not suggested.
type Omission struct {
	Entry
	Why string
}

// project is a repository as far as it is understood.
type project struct {
	files       Files
	stacks      []stack // the one with the most source files first
	makefile    makefile
	jobs        []job
	packageFile packageFile
	manager     manager
	place       place
	Suggestion
}

// For returns the suggestion for a repository on a host.
func For(files Files, host Host) Suggestion {
	p := &project{files: files, makefile: readMakefile(files)}
	p.readWorkflows()
	p.findStacks()
	p.choosePlace(host)
	for _, s := range p.stacks {
		if why := p.place.cannotBuild(s); why != "" {
			p.leaveOut(Entry{"the commands for " + s.name, s.manifest}, why)
			continue
		}
		for _, text := range s.setup {
			p.Setup = append(p.Setup, Entry{p.withPoetry(p.withManager(text)), s.manifest})
		}
	}
	p.chooseChecks(p.ciChecks(), p.makeChecks(), p.usualChecks())
	p.noteHazards()
	return p.Suggestion
}

func (p *project) leaveOut(what Entry, why string) {
	what.Text = work.Shorten(work.Line(what.Text), 80)
	if !slices.ContainsFunc(p.LeftOut, func(o Omission) bool { return o.Text == what.Text && o.Why == why }) {
		p.LeftOut = append(p.LeftOut, Omission{what, why})
	}
}

func (p *project) leaveOutUnreadable(what Entry, err error) {
	p.leaveOut(what, "the file cannot be read: "+err.Error())
}

// duty is what a check sees to, for one stack.
type duty struct {
	stack string
	role  role
}

// chooseChecks takes each duty from the first of the lists that can see to it. Tests run once.
func (p *project) chooseChecks(lists ...[]check) {
	var chosen []check
	for _, list := range lists {
		earlier := len(chosen)
		for _, c := range list {
			if why := p.obstacleTo(c); why != "" {
				p.leaveOut(c.Entry, why)
				continue
			}
			rival := slices.IndexFunc(chosen, func(other check) bool { return p.dutyOf(other) == p.dutyOf(c) })
			switch {
			case rival < 0:
				chosen = append(chosen, c)
			case rival < earlier || slices.ContainsFunc(chosen, func(other check) bool { return other.Text == c.Text }):
			case c.role == tests:
				p.leaveOut(c.Entry, work.Code(chosen[rival].Text)+" runs the tests already")
			case !slices.ContainsFunc(chosen, func(other check) bool { return other.task == c.task && p.dutyOf(other) == p.dutyOf(c) }):
				chosen = append(chosen, c)
			}
		}
	}
	slices.SortStableFunc(chosen, func(a, b check) int { return cmp.Compare(a.role, b.role) })
	for _, c := range chosen {
		p.Checks = append(p.Checks, Entry{p.withPoetry(p.spell(c)), c.Source})
		p.LeftOut = slices.DeleteFunc(p.LeftOut, func(o Omission) bool { return o.Text == c.Text })
	}
}

func (p *project) dutyOf(c check) duty { return duty{p.stackOf(c.command).name, c.role} }

// stackOf gives make and the repository's own scripts to its main stack.
func (p *project) stackOf(c command) stack {
	if at := slices.IndexFunc(p.stacks, func(s stack) bool { return slices.Contains(s.runners, c.program()) }); at >= 0 {
		return p.stacks[at]
	}
	if len(p.stacks) == 0 || languageOf(c.program()) != nil {
		return stack{language: &language{}}
	}
	return p.stacks[0]
}

func (p *project) usualChecks() (all []check) {
	for _, s := range p.stacks {
		if p.place.cannotBuild(s) == "" {
			all = append(all, checksIn(strings.Join(s.checks, "\n"), s.manifest)...)
		}
	}
	return all
}

func (p *project) makeChecks() (all []check) {
	for _, target := range []string{"lint", "typecheck", "test", "check"} {
		// Beside test, check is as likely to be a linter as to be the tests.
		if p.makefile.has(target) && (target != "check" || !p.makefile.has("test")) {
			all = append(all, checksIn("make "+target, p.makefile.name)...)
		}
	}
	return all
}

// spell writes a check so that it finds what setup has installed.
func (p *project) spell(c check) string {
	switch s := p.stackOf(c.command); {
	case c.program() == "./mvnw" && p.place.has("mvn") && p.place.image != "":
		return strings.Replace(c.Text, "./mvnw", "mvn", 1) // Maven's image sets MAVEN_CONFIG, which older wrappers take for arguments
	case s.enter == "" || strings.HasPrefix(s.enter, c.program()+" run"):
		return p.withManager(c.Text)
	case c.setsVariables:
		return s.enter + "env " + c.Text
	default:
		return s.enter + c.Text
	}
}
