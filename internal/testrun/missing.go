package testrun

import (
	"regexp"
	"strings"
)

const (
	programName = `([\w./][\w./+-]{0,99})`
	shellPrefix = `^(?:\S*(?:sh|make(?:\[\d+\])?)|\S+: (?:line )?\d+): (?:(?:line )?\d+: )?(?:exec: )?`
)

var missingProgramMessage = regexp.MustCompile(strings.Join([]string{
	shellPrefix + programName + `: (?:[Cc]ommand )?not found$`,
	`^zsh:(?:\d+:)? command not found: ` + programName + `$`,
	// A shell says the same of any file, so only a path counts.
	`^\S*sh: (?:line \d+: )?(\.?/[\w./+-]{1,99}): No such file or directory$`,
	`^(?:\S*/)?(?:env|g?make(?:\[\d+\])?): ['‘]?` + programName + `['’]?: No such file or directory$`,
	`exec: "` + programName + `": executable file not found`,
	"^error: no such (?:sub)?command: `" + programName + "`",
	`^\S*python[\d.]*: No module named ` + programName + `$`,
}, "|"))

// missingProgram returns the program that a line says could not be found, if any.
func missingProgram(line string) string {
	if len(line) > 500 || !containsAny(line, ": not found", "and not found", "file not found", ": No such file", "no such ", ": No module") {
		return ""
	}
	found := missingProgramMessage.FindStringSubmatch(line)
	if found == nil {
		return ""
	}
	if name := strings.Join(found[1:], ""); strings.Trim(name, digits+"./") != "" {
		return name
	}
	return ""
}
