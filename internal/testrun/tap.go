package testrun

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

const maxTAPIndent = 128

// tapTests reads the Test Anything Protocol, versions 12 to 14. A log may hold several streams.
type tapTests struct {
	*recorder
	// certain says that the log is TAP. A line that starts with "ok" is not enough, since any program may print one.
	certain     bool
	levels      []tapLevel // the outermost first
	afterResult bool
	yamlIndent  int // positive inside a block of diagnostics, whose text may look like results
	versioned   bool
	comment     string
	messagesOf  string // the failed test that the next diagnostics are about
}

// tapLevel is a stream, or the subtests of one test.
type tapLevel struct {
	indent, planned, seen int
	parent                string // the test under which deeper lines belong
}

var (
	tapPlan      = regexp.MustCompile(`^1\.\.(\d+)\s*(#.*)?$`)
	tapDirective = regexp.MustCompile(`(?i)(^|\s)#\s*(skip\w*|todo)\b.*`)
	tapTotal     = regexp.MustCompile(`^# \w+ +[\d.]+$`)
	tapTiming    = regexp.MustCompile(`\s*# time=\S+$| in \d+ms$`)
)

func (t *tapTests) read(line string) {
	text := strings.TrimLeft(line, " ")
	indent := len(line) - len(text)
	if text = strings.TrimSpace(text); text == "" || indent > maxTAPIndent || t.inDiagnostics(text, indent) {
		return
	}
	switch {
	case text == "ok" || strings.HasPrefix(text, "ok "):
		t.result(indent, text[len("ok"):], passed)
	case text == "not ok" || strings.HasPrefix(text, "not ok "):
		t.certain = true
		t.result(indent, text[len("not ok"):], failed)
	case strings.HasPrefix(text, "1.."):
		t.plan(indent, text)
	case strings.HasPrefix(text, "TAP version "):
		t.closeFrom(indent)
		t.certain, t.versioned, t.comment = true, true, ""
		t.level(indent)
	case strings.HasPrefix(text, "Bail out!"):
		t.certain = true
		t.abort("TAP", "bailed out")
	case strings.HasPrefix(text, "# Subtest: "):
		t.level(indent).parent = t.name(text[len("# Subtest: "):])
	case strings.HasPrefix(text, "# ") && t.versioned:
		t.comment = t.name(text[len("# "):])
	case indent > 0, strings.HasPrefix(text, "# ") && !tapTotal.MatchString(text): // as mocha and bats explain a failure
		t.keepMessage(text)
	}
}

func (t *tapTests) keepMessage(text string) {
	if t.messagesOf != "" {
		t.Messages.add(t.messagesOf, t.mask(text))
	}
}

func (t *tapTests) inDiagnostics(text string, indent int) bool {
	opens := t.afterResult && text == "---"
	t.afterResult = false
	switch {
	case opens:
		t.yamlIndent = indent
	case t.yamlIndent == 0 || indent < t.yamlIndent:
		t.yamlIndent = 0
		return false
	case indent == t.yamlIndent && text == "...":
		t.yamlIndent = 0
	case indent == t.yamlIndent && strings.HasPrefix(text, "exitCode:"): // Node's word for a file that died
		t.Stopped = true
	default:
		t.keepMessage(text)
	}
	return true
}

func (t *tapTests) result(indent int, text string, result Result) {
	t.afterResult = true
	level := t.level(indent)
	if level.planned > 0 && level.seen == level.planned {
		t.closeFrom(indent)
		level = t.level(indent)
	}
	level.seen++
	text = strings.TrimSpace(text)
	if number, rest, _ := strings.Cut(text, " "); strings.Trim(number, digits) == "" {
		text = rest
	}
	text, dashed := strings.CutPrefix(text, "- ")
	text, opens := strings.CutSuffix(text, " {")
	if strings.Contains(text, "#") && tapDirective.MatchString(text) {
		text, result = tapDirective.ReplaceAllString(text, ""), skipped
	}
	if strings.HasSuffix(text, "s") {
		text = tapTiming.ReplaceAllString(text, "")
	}
	name := cmp.Or(t.name(strings.ReplaceAll(text, `\#`, "#")), "test "+strconv.Itoa(level.seen))
	level.parent = ""
	if opens {
		level.parent = name
	}
	if !dashed && t.comment != "" { // tape names a test in a comment, and its assertions all alike
		name = t.comment + " > " + name
	}
	t.messagesOf = t.record(t.qualified(name), result)
	if result != failed {
		t.messagesOf = ""
	}
}

// qualified puts the parents of the innermost level before a name.
func (t *tapTests) qualified(name string) string {
	var parents strings.Builder
	for _, level := range t.levels[:len(t.levels)-1] {
		if level.parent != "" {
			parents.WriteString(level.parent + " > ")
		}
	}
	return work.Shorten(parents.String(), maxNameLength) + name
}

func (t *tapTests) plan(indent int, text string) {
	found := tapPlan.FindStringSubmatch(text)
	if found == nil {
		return
	}
	t.certain, t.messagesOf = true, ""
	if t.level(indent).planned > 0 {
		t.closeFrom(indent)
	}
	level := t.level(indent)
	level.planned, _ = strconv.Atoi(found[1]) // too large a number gives the largest
	if level.seen == 0 && level.planned == 0 {
		t.levels = t.levels[:len(t.levels)-1]
	} else if level.seen > 0 {
		t.closeFrom(indent)
	}
}

// level returns the level at an indent, which ends all deeper ones.
func (t *tapTests) level(indent int) *tapLevel {
	t.closeFrom(indent + 1)
	if len(t.levels) == 0 || t.levels[len(t.levels)-1].indent < indent {
		t.levels = append(t.levels, tapLevel{indent: indent})
	}
	return &t.levels[len(t.levels)-1]
}

func (t *tapTests) closeFrom(indent int) {
	for last := len(t.levels) - 1; last >= 0 && t.levels[last].indent >= indent; last-- {
		if level := t.levels[last]; level.seen < level.planned {
			t.abort(t.qualified("TAP"), "fewer tests than planned")
		} else if level.planned == 0 || level.seen > level.planned { // nothing says that it reached its end
			t.Stopped = true
		}
		t.levels = t.levels[:last]
	}
}

func (t *tapTests) finish() Tests {
	t.closeFrom(0)
	if !t.certain {
		return Tests{}
	}
	return t.Tests
}
