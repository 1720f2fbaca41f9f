package testrun

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/terminal"
)

const (
	maxOpenPackages = 1000
	maxMessageBytes = 8 << 20
)

// goTests reads `go test`, which names a package only after its tests.
type goTests struct {
	*recorder
	// open is keyed by import path for -json, which interleaves packages. Other output has the empty key.
	open         map[string]*goPackage
	messageBytes int // bounds the messages of all open packages, in bytes
}

type goPackage struct {
	tests   []goTest
	verbose bool
	ended   bool // the test binary printed its last word
	crash   string

	messagesOf string // the test whose messages come next
	messages   Messages
}

type goTest struct {
	name   string
	result Result
}

// goEvent is a line of `go test -json`.
type goEvent struct {
	Action, Package, Test, Output string
}

var (
	goSummary = regexp.MustCompile(`^(ok|FAIL|\?) *\t(\S+)(?: \[(\w+ failed)\])?`)
	goResults = map[string]Result{"pass": passed, "fail": failed, "skip": skipped}
)

func parseGoEvent(line string) (event goEvent, ok bool) {
	if !strings.HasPrefix(line, `{"Time":`) && !strings.HasPrefix(line, `{"Action":`) && !strings.HasPrefix(line, `{"ImportPath":`) {
		return event, false
	}
	err := json.Unmarshal([]byte(line), &event)
	return event, err == nil && event.Action != "" && (event.Package != "" || strings.HasPrefix(event.Action, "build-"))
}

// cutGoResult finds "--- FAIL: TestName", even after output that lacked a newline.
func cutGoResult(line string) (test goTest, ok bool) {
	for _, marker := range []goTest{{"--- FAIL: ", failed}, {"--- PASS: ", passed}, {"--- SKIP: ", skipped}} {
		if _, rest, found := strings.Cut(line, marker.name); found {
			name, _, _ := strings.Cut(rest, " ")
			return goTest{name, marker.result}, true
		}
	}
	return test, false
}

// cutGoRunning finds the test whose messages follow a line such as "=== RUN TestName".
func cutGoRunning(line string) (name string, ok bool) {
	for _, prefix := range []string{"=== RUN ", "=== CONT ", "=== NAME "} {
		if name, ok := strings.CutPrefix(line, prefix); ok {
			return strings.TrimSpace(name), true
		}
	}
	return "", false
}

func (g *goTests) pkg(key string) *goPackage {
	if g.open[key] == nil {
		if len(g.open) >= maxOpenPackages || len(key) > maxNameLength {
			g.Incomplete = true
			return &goPackage{}
		}
		g.open[key] = &goPackage{}
	}
	return g.open[key]
}

func (g *goTests) readEvent(event goEvent) {
	if result, isResult := goResults[event.Action]; isResult && event.Test != "" {
		g.add(event.Package, goTest{plain(event.Test), result})
	} else if event.Action == "output" {
		line := strings.TrimSuffix(terminal.Plain(event.Output), "\n")
		if _, isResult := cutGoResult(line); !isResult && event.Test != "" {
			g.keepMessage(g.pkg(event.Package), plain(event.Test), line)
		}
		g.readProgress(event.Package, line)
	}
}

// read reports whether the line was one of Go's.
func (g *goTests) read(line string) bool {
	if test, ok := cutGoResult(line); ok {
		g.add("", test)
		return true
	}
	if name, ok := cutGoRunning(line); ok {
		g.pkg("").messagesOf = name
	} else if p := g.open[""]; p != nil && (p.verbose || strings.HasPrefix(line, " ")) {
		g.keepMessage(p, p.messagesOf, line)
	} else if p != nil { // what follows is printed by a later test
		p.messagesOf = ""
	}
	return g.readProgress("", line)
}

// keepMessage keeps a line that a test has logged, which Go indents. With -v, that is before its verdict.
func (g *goTests) keepMessage(p *goPackage, test, line string) {
	if test != "" && strings.HasPrefix(line, "    ") && g.messageBytes < maxMessageBytes {
		g.messageBytes += min(len(line), maxShownLine)
		p.messages.add(g.name(test), g.mask(line))
	}
}

func (g *goTests) add(key string, test goTest) {
	p := g.pkg(key)
	p.ended = p.ended && key != "" // an event may follow the line that it stands for
	p.messagesOf, test.name = test.name, g.name(test.name)
	if test.result != failed {
		p.messagesOf = ""
		delete(p.messages, test.name)
	}
	if len(p.tests) >= maxTests {
		g.Incomplete = true
	} else if g.reserve(test.name) {
		p.tests = append(p.tests, test)
	}
}

func (g *goTests) readProgress(key, line string) bool {
	switch {
	case line == "FAIL" || line == "PASS":
		g.pkg(key).ended = true
	case strings.HasPrefix(line, "=== RUN "):
		p := g.pkg(key)
		p.verbose, p.ended = true, false
	case strings.HasPrefix(line, "panic: test timed out"):
		p := g.pkg(key)
		p.crash, p.ended = "timed out", false
	case strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: "):
		p := g.pkg(key)
		p.crash, p.ended = "panicked", false
	case strings.Contains(line, "\t"):
		// A test binary that dies in mid-line leaves its output before the summary.
		summary := goSummary.FindStringSubmatch(line[max(0, strings.Index(line, "FAIL\t")):])
		if summary == nil {
			return false
		}
		g.close(key, g.name(summary[2]), summary[1], summary[3], strings.HasSuffix(line, "[no tests to run]"))
	default:
		return false
	}
	return true
}

func (g *goTests) close(key, name, verdict, unbuilt string, empty bool) {
	p := g.pkg(key)
	delete(g.open, key)
	anyFailed := slices.ContainsFunc(p.tests, func(test goTest) bool { return test.result == failed })
	entry := name
	switch {
	case verdict == "?" || empty:
	case verdict == "ok" || anyFailed && p.ended && unbuilt == "":
		entry = g.record(name, Result{Passes: 1, Whole: true, Quiet: !p.verbose})
	default:
		g.Stopped = true
		g.record(name+" ["+cmp.Or(unbuilt, p.crash, "exited early")+"]", Result{Failures: 1, Abort: true, Unbuilt: unbuilt != "", Package: name})
	}
	for _, test := range p.tests {
		if test.result == failed {
			test.result.Package = entry
		}
		g.namesBytes -= len(test.name)
		g.Messages.add(g.record(name+"."+test.name, test.result), p.messages[test.name]...)
	}
}

// finish closes the packages that never got a summary.
func (g *goTests) finish() {
	for key, p := range g.open {
		if len(p.tests) > 0 || p.verbose {
			g.close(key, cmp.Or(g.name(plain(key)), "go test"), "FAIL", "", false)
		}
	}
}
