package testrun

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestReadJUnit(t *testing.T) {
	const cafe = `<testsuite><testcase name="café"><error message="closed"/></testcase></testsuite>`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + cafe)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, report, message string
		failed                []string
		ran                   int
		comparable            bool
	}{
		{"node, with a file that does not load", fixture(t, "node.xml"), "3 == 4", []string{"cart > test > totals # 1", "test > …/b.test.js"}, 4, false},
		{"vitest", fixture(t, "vitest.xml"), "expected 3 to be 4", []string{"v.spec.mjs > cart > totals"}, 2, true},
		{"mocha", fixture(t, "mocha.xml"), "got 3", []string{"Mocha Tests > cart > totals"}, 2, true},
		{"a byte order mark", "\ufeff" + cafe, "closed", []string{"café"}, 1, true},
		{"UTF-16", utf16, "closed", []string{"café"}, 1, true},
		{"Latin-1", `<?xml version="1.0" encoding="ISO-8859-1"?>` + strings.ReplaceAll(cafe, "é", "\xe9"), "closed", []string{"café"}, 1, true},
		{"repeated names", "<testsuites>" + cafe + cafe + "</testsuites>", "closed", []string{"café", "café (2)"}, 2, true},
		{"a failure that no case shows", "<testsuites>" + cafe + `<testsuite errors="1"/></testsuites>`, "closed", []string{"café"}, 1, false},
		{"an error of the suite", `<testsuite name="db"><error>no server</error></testsuite>`, "no server", []string{"db [failed outside its tests]"}, 1, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			tests, excerpt, err := ReadJUnit(strings.NewReader(c.report))
			if err != nil || !slices.Equal(tests.Failed(), c.failed) || len(tests.Results) != c.ran ||
				Compare(tests, tests).Comparable != c.comparable || !strings.Contains(excerpt, c.message) {
				t.Errorf("got %+v, %q, %v", tests, excerpt, err)
			}
		})
	}
}

func TestABadJUnitReportNamesItsFault(t *testing.T) {
	for report, want := range map[string]string{
		"":                                     "no XML element",
		"<html></html>":                        "starts with <html>",
		`<testsuite><testcase name="a"/>`:      "unexpected EOF",
		`<testsuite><testcase></testsuite>`:    "closed by",
		`<?xml version="1.0" encoding="odd"?>`: "unsupported charset",
		strings.Repeat("<testsuite>", 100):     "nested too deeply",
	} {
		if _, _, err := ReadJUnit(strings.NewReader(report)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %q", report, err, want)
		}
	}
}
