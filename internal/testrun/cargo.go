package testrun

import (
	"fmt"
	"regexp"
	"strings"
)

// cargoTests reads `cargo test`.
type cargoTests struct {
	*recorder
	target     string
	messagesOf string // the failed test whose output comes next
	running    bool
	unreported int
	// halted is set while a target's failure may have kept the later targets from running.
	halted bool
}

var (
	cargoTarget  = regexp.MustCompile(`^ +(?:Running (?:unittests )?(\S+) \(.*[/\\](\w+)-[0-9a-f]+(?:\.exe)?\)|(Doc-tests) (\S+))$`)
	cargoStart   = regexp.MustCompile(`^running (\d+) tests?$`)
	cargoDocLine = regexp.MustCompile(` \(line \d+\)`)
)

func (c *cargoTests) read(line string) {
	switch {
	case strings.HasPrefix(line, "     Running ") || strings.HasPrefix(line, "   Doc-tests "):
		if found := cargoTarget.FindStringSubmatch(line); found != nil {
			c.closeTarget()
			c.target = c.name(found[2] + found[4] + " " + found[1] + found[3])
		}
	case strings.HasPrefix(line, "running ") && cargoStart.MatchString(line):
		c.closeTarget()
		_, err := fmt.Sscanf(line, "running %d", &c.unreported)
		c.running = err == nil && c.target != ""
	case strings.HasPrefix(line, "error: could not compile "):
		c.abort("cargo", buildFailed)
	case strings.HasPrefix(line, "error: test failed") || strings.HasPrefix(line, "error: doctest failed"):
		c.halted = true
	case strings.HasPrefix(line, "error: ") && (strings.HasSuffix(line, " target failed:") || strings.HasSuffix(line, " targets failed:")):
		c.halted = false // only --no-fail-fast prints it
	case !c.running:
	case strings.HasPrefix(line, "---- ") && strings.HasSuffix(line, " stdout ----"):
		c.messagesOf = c.qualified(strings.TrimSuffix(line[len("---- "):], "stdout ----"))
	case line == "failures:":
		c.messagesOf = ""
	case strings.HasPrefix(line, "test result: "):
		c.running, c.Incomplete = false, c.Incomplete || c.unreported != 0
	case strings.HasPrefix(line, "test "):
		c.result(line[len("test "):])
	case c.messagesOf != "":
		c.Messages.add(c.messagesOf, c.mask(line))
	}
}

func (c *cargoTests) result(text string) {
	name, verdict, _ := strings.Cut(text, " ... ")
	result := skipped
	switch {
	case verdict == "ok":
		result = passed
	case verdict == "FAILED":
		result = failed
	case !strings.HasPrefix(verdict, "ignored"):
		return
	}
	c.unreported--
	c.record(c.qualified(name), result)
}

func (c *cargoTests) qualified(name string) string {
	return c.target + " > " + c.name(cargoDocLine.ReplaceAllString(name, ""))
}

func (c *cargoTests) closeTarget() {
	if c.running {
		c.abort(c.target, "exited early")
	}
	c.running, c.messagesOf = false, ""
}

func (c *cargoTests) finish() {
	c.closeTarget()
	c.Stopped = c.Stopped || c.halted
}
