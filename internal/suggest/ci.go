package suggest

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var expression = regexp.MustCompile(`\$\{\{.*?\}\}`)

// ciChecks returns the checks that CI runs and that could run alone, and notes the others.
func (p *project) ciChecks() (all []check) {
	for _, j := range p.jobs {
		for _, s := range j.Steps {
			does := j.obstacleIn(s)
			for _, c := range j.checksOf(s) {
				if does == "" {
					all = append(all, checksIn(variables(s.Env)+c.Text, j.file)...)
				} else {
					p.leaveOut(c.Entry, "its step "+does)
				}
			}
		}
	}
	return all
}

// checksOf writes each expression of Actions as a variable, since the shell could not read it.
func (j job) checksOf(s step) []check {
	return checksIn(expression.ReplaceAllLiteralString(s.Run, "$EXPRESSION"), j.file)
}

// noteHazards names the other steps that are not taken. A check may depend on one, such as one that installs a library.
func (p *project) noteHazards() {
	for _, j := range p.jobs {
		for _, s := range j.Steps {
			if does := hazardIn(s.Run); does != "" && does != needsExpression && len(j.checksOf(s)) == 0 {
				lines := strings.Split(s.Run, "\n")
				at := slices.IndexFunc(lines, func(line string) bool { return hazardIn(line+"\n") == does })
				p.leaveOut(Entry{lines[max(at, 0)], j.file}, "it "+does)
			}
		}
	}
}

// obstacleIn says what a step does that a check cannot, or returns "".
func (j job) obstacleIn(s step) string {
	_, plain := commandsIn(s.Run)
	around := strings.Join(slices.Concat(texts(j.workflow.Env), texts(j.Env), texts(s.Env)), "\n")
	switch directory := cmp.Or(s.Directory, j.Defaults.Run.Directory, j.workflow.Defaults.Run.Directory); {
	case hazardIn(s.Run) != "":
		return hazardIn(s.Run)
	case j.Environment.Kind != 0:
		return "is part of a deployment"
	case strings.Contains(around, "secrets."):
		return "needs a secret"
	case j.Services.Kind != 0:
		return "needs a service in Docker"
	case expression.MatchString(strings.Join(texts(s.Env), "\n")), !unconditional.MatchString(s.If):
		return needsExpression
	case s.MayFail == "true" || j.MayFail == "true":
		return "may fail in CI"
	case path.Clean(directory) != ".":
		return "runs in a subdirectory, for which no setup is suggested"
	case !plain:
		return "uses variables, pipes or other parts of the shell"
	}
	return ""
}

var (
	unconditional = regexp.MustCompile(`^(\$\{\{)?\s*(always\(\)|success\(\)|! ?cancelled\(\))?\s*(\}\})?$`)
	plainWord     = regexp.MustCompile(`^[\w./:,=-]+$`)
)

// variables writes a step's env as the assignments before a command.
func variables(env yaml.Node) string {
	var assignments []string
	var values map[string]string
	_ = env.Decode(&values) // what is no table of texts sets nothing
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		if !plainWord.MatchString(value) {
			value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
		if variableName.MatchString(name) {
			assignments = append(assignments, name+"="+value+" ")
		}
	}
	return strings.Join(assignments, "")
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// ciImages returns the containers in which jobs run checks with no tool added.
func (p *project) ciImages() (all []Entry) {
	addsTools := func(s step) bool {
		return strings.Contains(s.Uses, "setup") || regexp.MustCompile(`\b(apt|apt-get|apk|dnf|yum|curl|wget)\b|install (-g|--global)`).MatchString(s.Run)
	}
	checks := func(s step) bool { return len(checksIn(s.Run, "")) > 0 }
	for _, j := range p.jobs {
		if slices.ContainsFunc(j.Steps, checks) && !slices.ContainsFunc(j.Steps, addsTools) {
			all = append(all, Entry{cmp.Or(j.Container.Value, child(j.Container, "image").Value), j.file})
		}
	}
	return all
}

// ciVersions returns the versions that setup actions install. Of a matrix, which usually rises, the last comes first.
func (p *project) ciVersions(l *language) (all []Entry) {
	for _, j := range p.jobs {
		for _, s := range j.Steps {
			for _, alias := range l.aliases {
				versions := []string{child(s.With, alias+"-version").Value}
				if key := submatch(`^\$\{\{\s*matrix\.([\w-]+)\s*\}\}$`, versions[0]); key != "" {
					versions = texts(child(j.Strategy.Matrix, key))
				}
				for _, version := range slices.Backward(versions) {
					all = append(all, Entry{l.pin(j.file, version).tag, j.file})
				}
			}
		}
	}
	return all
}
