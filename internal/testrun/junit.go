package testrun

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/atelier-works/factory/internal/terminal"
)

const (
	maxJUnitBytes = 256 << 20 // the decoder holds each text whole
	maxJUnitDepth = 64
)

type junitCase struct {
	Name     string         `xml:"name,attr"`
	Class    string         `xml:"classname,attr"`
	Status   string         `xml:"status,attr"`
	Failures []junitProblem `xml:"failure"`
	Errors   []junitProblem `xml:"error"`
	Skipped  *junitProblem  `xml:"skipped"`
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// summary prefers the message, since the text quotes the code around the failure. Go's converters write only "Failed" there.
func (p junitProblem) summary() string {
	if p.Message == "" || p.Message == "Failed" {
		return p.Text
	}
	return p.Message
}

type junitSuite struct {
	name           string
	claimsFailures bool
	failuresBefore int
}

type junitReport struct {
	*recorder
	suites   []junitSuite
	failures int
	excerpt  strings.Builder
}

// ReadJUnit reads a JUnit XML report. The excerpt holds the failures' messages. Nothing is masked.
func ReadJUnit(r io.Reader) (tests Tests, excerpt string, err error) {
	limited := &io.LimitedReader{R: r, N: maxJUnitBytes}
	decoder := xml.NewDecoder(transform.NewReader(limited, unicode.BOMOverride(transform.Nop)))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") { // decoded already, or it could not have been read
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	report := junitReport{recorder: newRecorder(unmasked)}
	if err = report.read(decoder); limited.N == 0 {
		err = fmt.Errorf("it is larger than %d MiB", maxJUnitBytes>>20)
	}
	if err != nil {
		return Tests{}, "", fmt.Errorf("read the JUnit report: %w", err)
	}
	return report.Tests, strings.TrimSpace(report.excerpt.String()), nil
}

func (j *junitReport) read(decoder *xml.Decoder) error {
	for empty := true; ; {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && empty:
			return errors.New("it holds no XML element")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		switch element := token.(type) {
		case xml.StartElement:
			empty = false
			if err := j.open(decoder, element); err != nil {
				return err
			}
		case xml.EndElement: // of a suite, since open reads every other element to its end
			suite := j.suites[len(j.suites)-1]
			j.suites = j.suites[:len(j.suites)-1]
			j.Incomplete = j.Incomplete || suite.claimsFailures && j.failures == suite.failuresBefore
		}
	}
}

func (j *junitReport) open(decoder *xml.Decoder, element xml.StartElement) error {
	switch tag := element.Name.Local; {
	case len(j.suites) > maxJUnitDepth:
		return errors.New("its suites are nested too deeply")
	case tag == "testsuites" || tag == "testsuite":
		suite := junitSuite{failuresBefore: j.failures}
		for _, attribute := range element.Attr {
			if key := attribute.Name.Local; key == "name" && tag == "testsuite" {
				suite.name = attribute.Value
			} else if key == "failures" || key == "errors" {
				suite.claimsFailures = suite.claimsFailures || strings.Trim(attribute.Value, "0 ") != ""
			}
		}
		j.suites = append(j.suites, suite)
		return nil
	case len(j.suites) == 0:
		return fmt.Errorf("it starts with <%.40s>, not <testsuites> or <testsuite>", tag)
	case tag == "testcase":
		var test junitCase
		err := decoder.DecodeElement(&test, &element)
		j.add(test)
		return err
	case tag == "error" || tag == "failure":
		var problem junitProblem
		err := decoder.DecodeElement(&problem, &element)
		j.abort(j.qualified(), "failed outside its tests")
		j.explain(j.qualified(), problem)
		return err
	default:
		return decoder.Skip()
	}
}

// unloaded matches the name of a case that stands for a file or a package whose tests never ran.
var unloaded = regexp.MustCompile(`^(\S+\.[cm]?[jt]sx?|TestMain|initializationError|\[\w+ failed\])$`)

func (j *junitReport) add(test junitCase) {
	name, problems := j.qualified(test.Class, test.Name), slices.Concat(test.Failures, test.Errors)
	switch {
	case len(problems) > 0 && (test.Skipped == nil || test.Skipped.Type != "todo"):
		abort := unloaded.MatchString(test.Name) || problems[0].Message == "collection failure"
		j.Stopped = j.Stopped || abort
		name = j.record(name, Result{Failures: 1, Abort: abort, Unbuilt: abort && test.Name != "TestMain"})
		j.explain(name, problems[0])
		j.Messages.add(name, strings.Split(terminal.Plain(problems[0].summary()), "\n")...)
	case test.Skipped != nil || test.Status == "notrun" || test.Status == "disabled":
		j.record(name, skipped)
	default:
		j.record(name, passed)
	}
}

func (j *junitReport) qualified(names ...string) string {
	var parts []string
	for _, suite := range j.suites {
		parts = append(parts, suite.name)
	}
	parts = append(parts, names...)
	for i, part := range parts {
		parts[i] = j.name(plain(part))
	}
	parts = slices.Compact(slices.DeleteFunc(parts, func(part string) bool { return part == "" }))
	return cmp.Or(strings.Join(parts, " > "), "unnamed")
}

func (j *junitReport) explain(name string, problem junitProblem) {
	j.failures++
	text := strings.TrimSpace(problem.Text)
	if !strings.Contains(text, problem.Message) {
		text = problem.Message + "\n" + text
	}
	limit := min(j.excerpt.Len()+passageBytes, failuresBytes+closingBytes)
	for line := range strings.SplitSeq("FAIL: "+name+"\n"+text, "\n") {
		if j.excerpt.Len() >= limit {
			return
		}
		if line = plain(line); strings.TrimSpace(line) != "" {
			j.excerpt.WriteString(shorten(line) + "\n")
		}
	}
}
