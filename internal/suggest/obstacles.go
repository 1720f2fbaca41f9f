package suggest

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

const needsExpression = "needs an expression of GitHub Actions"

// hazards are what no check may do, in the order in which they are named.
var hazards = []struct {
	sign *regexp.Regexp
	does string
}{
	{regexp.MustCompile(`(?m)(^|[\s:/]|semantic-)(deploy|publish|release|kubectl|goreleaser|twine)[\w:.-]*($|[\s;])|\spush($|\s)`), "seems to deploy or publish"},
	{regexp.MustCompile(`\$\{\{[^}]*\b(secrets\.|github\.token)`), "needs a secret"},
	{regexp.MustCompile(`(?m)(^|[\s;&|(])(sudo|apt|apt-get)\s`), "needs root"},
	{regexp.MustCompile(`(?m)(^|[\s;&|(])(docker|docker-compose|podman)\s`), "needs Docker"},
	{regexp.MustCompile(`\$\{\{`), needsExpression},
}

// harmless is a comment, or a look at someone's release.
var harmless = regexp.MustCompile(`(?m)^\s*#.*|gh release (download|view|list)`)

func hazardIn(text string) string {
	text = harmless.ReplaceAllString(text, "")
	for _, hazard := range hazards {
		if hazard.sign.MatchString(text) {
			return hazard.does
		}
	}
	return ""
}

var (
	needsMore = regexp.MustCompile(`(?i)(\b|_)(e2e|integration|browser|playwright|cypress|external|bench|fuzz)`)
	// plainText is what can be shown and stored as it is.
	plainText = regexp.MustCompile(`^[ -~]{1,300}$`)
)

func notInstalled(name string) string { return "setup does not install " + work.Code(name) }

// obstacleTo says why a check would not work, or returns "".
func (p *project) obstacleTo(c check) string {
	s, program := p.stackOf(c.command), c.program()
	switch {
	case !plainText.MatchString(c.Text):
		return "it is very long, or holds unusual characters"
	case needsMore.MatchString(c.Text):
		return "such tests usually need more than the sandbox has"
	case c.task == "tox" || c.task == "nox":
		return "it builds environments of its own, for other Pythons too"
	case c.task == "pre-commit":
		return "it fetches its hooks from github.com, which the sandbox refuses"
	case languageOf(program) != nil && s.manifest == "":
		return "no setup for " + languageOf(program).name + " is suggested"
	case p.place.cannotBuild(s) != "":
		return p.place.cannotBuild(s)
	case program == "bash" || program == "sh":
		return p.lacksFile(c.task)
	case strings.Contains(program, "/"):
		return p.lacksFile(program)
	case !p.finds(s, program) && program != p.manager.name && (program != "poetry" || s.manifest != "poetry.lock"):
		return cmp.Or(s.lacksPythonTool(c.command), p.place.lacking(program))
	case program == "make":
		return p.lacksTarget(s, c)
	}
	return p.lacksTask(s, c)
}

// lacksTask looks for what a language's own runner is told to run.
func (p *project) lacksTask(s stack, c check) string {
	switch languageOf(c.program()) {
	case node:
		return p.lacksScript(s, c)
	case python:
		return s.lacksPythonTool(c.command)
	case rust:
		if c.task != "test" && !p.place.has("cargo-"+c.task) {
			return p.place.lacking("cargo " + c.task)
		}
	case golang:
		if slices.Contains(c.words, "-race") && !p.place.has("gcc") {
			return p.place.lacking("gcc") + ", which -race needs"
		}
	case ruby:
		if gem := append(c.words, "", "")[2]; !mentions(s.dependencies, gem) {
			return notInstalled(gem)
		}
	}
	return ""
}

func (p *project) lacksFile(name string) string {
	if !p.files.has(path.Clean(name)) {
		return "the repository has no " + work.Code(name)
	}
	return ""
}

// finds reports whether a program is there once a stack's setup has run.
func (p *project) finds(s stack, program string) bool {
	inEnvironment := s.language == python && (program == "python" || program == "pip" || mentions(s.dependencies, program))
	return inEnvironment || p.place.has(program)
}

// obstacleIn looks into the script or the recipe that a check runs. In a script of package.json, a program
// that is not known may be a dependency's under another name. There, manager is what runs the script.
func (p *project) obstacleIn(what, script string, s stack, manager string) string {
	if does := hazardIn(script); does != "" {
		return what + " " + does
	}
	commands, _ := commandsIn(script)
	for _, c := range commands {
		program := c.program()
		known := languageOf(program) != nil || slices.Contains(otherRunners, program)
		switch {
		case strings.ContainsAny(program, "/"+unknown) || program == "":
		case manager != "" && (!known || program == manager || mentions(s.dependencies, program)):
		case !p.finds(s, program):
			return what + " runs " + work.Code(program) + ", and " + p.place.name() + " has none"
		case languageOf(program) == python && s.lacksPythonTool(c) != "":
			return s.lacksPythonTool(c)
		}
	}
	return ""
}
