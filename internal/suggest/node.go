package suggest

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

type packageFile struct {
	Scripts, Dependencies, DevDependencies map[string]string
	PackageManager                         string
	Engines, Volta                         struct{ Node string }
}

// manager is the package manager of a Node.js project.
type manager struct {
	name, install string
	version       string // the project's own, if it is known
	npmPackage    string // in which its makers publish it
}

func (p *project) nodeStack() stack {
	if !p.files.has("package.json") {
		return stack{}
	}
	if err := json.Unmarshal([]byte(p.files.text("package.json")), &p.packageFile); err != nil {
		p.leaveOutUnreadable(Entry{"the commands for Node.js", "package.json"}, err)
		return stack{}
	}
	file := p.packageFile
	p.manager = p.findManager()
	s := stack{
		language: node, manifest: "package.json", needs: []string{"node", "npm", "npx"}, setup: []string{p.manager.install},
		wants: []want{node.pin("package.json", file.Volta.Node), {Entry: Entry{file.Engines.Node, "package.json"}, rule: file.Engines.Node}},
		image: "node:*", imageHas: compilers,
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(file.Dependencies)), maps.Keys(file.DevDependencies))
	s.dependencies = strings.ReplaceAll(strings.Join(names, " "), "typescript", "tsc")
	for _, name := range []string{"lint", "typecheck", "build", "test"} {
		if file.Scripts[name] != "" {
			s.checks = append(s.checks, p.manager.name+" run "+name)
		}
	}
	return s
}

func (p *project) findManager() manager {
	name, version, _ := strings.Cut(p.packageFile.PackageManager, "@")
	version = string(work.VersionIn(version))
	uses := func(manager string, lockfiles ...string) (used, locked bool) {
		locked = p.files.first(lockfiles...) != ""
		return name == manager || name == "" && locked, locked
	}
	install := func(command, frozen string, locked bool) string {
		if locked {
			return command + " " + frozen
		}
		return command
	}
	if used, locked := uses("pnpm", "pnpm-lock.yaml"); used {
		// pnpm refuses to take an older format as frozen.
		byFormat := map[string]string{"5": "7", "6": "8"}[submatch(`(?m)^lockfileVersion: '?(\d+)`, p.files.text("pnpm-lock.yaml"))]
		return manager{"pnpm", install("pnpm install", "--frozen-lockfile", locked), cmp.Or(version, byFormat), "pnpm@" + cmp.Or(version, byFormat, "10")}
	}
	if used, locked := uses("yarn", "yarn.lock"); used {
		if strings.HasPrefix(version, "1.") || version == "" && !p.files.has(".yarnrc.yml") {
			return manager{"yarn", install("yarn install", "--frozen-lockfile", locked), "1", "yarn@" + cmp.Or(version, "1")}
		}
		version = cmp.Or(version, "4")
		return manager{"yarn", install("yarn install", "--immutable", locked), version, "@yarnpkg/cli-dist@" + version}
	}
	if used, locked := uses("bun", "bun.lock", "bun.lockb"); used {
		return manager{"bun", install("bun install", "--frozen-lockfile", locked), version, "bun@" + cmp.Or(version, "1")}
	}
	if p.files.first("package-lock.json", "npm-shrinkwrap.json") != "" {
		return manager{name: "npm", install: "npm ci"}
	}
	return manager{name: "npm", install: "npm install --no-package-lock"}
}

// withManager has npx run the project's package manager, unless the same major version is there.
func (p *project) withManager(text string) string {
	m := p.manager
	before, after, found := strings.Cut(" "+text, " "+m.name+" ")
	if !found || m.npmPackage == "" {
		return text
	}
	if p.place.has(m.name) && (m.version == "" || leading(string(p.place.tools[m.name]), 1) == leading(m.version, 1)) {
		return text
	}
	return strings.TrimSpace(before + " npx --yes " + m.npmPackage + " " + after)
}

// lacksScript looks for the script or the package that a command of a package manager runs.
func (p *project) lacksScript(s stack, c check) string {
	body, isScript := p.packageFile.Scripts[c.task]
	executes := c.program() == "npx" || slices.Contains(c.words, "exec")
	switch {
	case c.program() == "bun" && c.words[1] == "test": // its own runner
		return ""
	case isScript && strings.Contains(body, "no test specified"):
		return "the script is the one from `npm init`, which only fails"
	case isScript && !executes:
		return p.obstacleIn("its script", body, s, p.manager.name)
	case (executes || c.program() != "npm") && mentions(s.dependencies, c.task):
		return ""
	case executes:
		return notInstalled(c.task)
	}
	return "package.json has no script " + work.Code(c.task)
}
