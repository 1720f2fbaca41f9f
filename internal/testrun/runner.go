package testrun

import (
	"regexp"
	"strings"
)

var (
	// quoted matches text in which a shell finds no second command.
	quoted     = regexp.MustCompile("\\\\.|'[^']*'|\"[^\"`$\\\\]*\"|\\d?>&\\d")
	loneRunner = regexp.MustCompile(`^(cd [^\s;&|]+ +&& +)?(\w+=[^\s;&|]* +)*` +
		`((npx|bunx|yarn|pnpm( exec)?|(uv|poetry|pipenv) run) +)?([\w./-]*python[\d.]* -m +)?([\w./-]*/)?` +
		`(go test|gotestsum|cargo (test|nextest)|node --test|pytest|vitest|jest|mocha|tape|bats|prove)( [^;&|\n` + "`" + `(]*)?$`)
)

// IsLoneRunner reports whether a command plainly runs tests and nothing after them.
// A script or a make target may go on to a build or a linter.
func IsLoneRunner(command string) bool {
	return loneRunner.MatchString(quoted.ReplaceAllString(strings.TrimSpace(command), "_"))
}
