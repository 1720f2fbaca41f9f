package markdown_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/post/markdown"
)

func TestCommands(t *testing.T) {
	for body, want := range map[string]string{
		"/factory approve":                                   "approve()",
		"Looks good\r\n\r\n/factory approve":                 "approve()",
		"Looks good\n  /Factory APPROVE: keep it short":      "approve(keep it short)",
		"/factory\u3000reject\u3000短く":                       "reject(短く)",
		"/factory reject Name it.\nAnd its place.":           "reject(Name it.\nAnd its place.)",
		"/factory steer .gitignore too":                      "steer(.gitignore too)",
		"/factory resume\n/factory fix the typo":             "resume() fix(the typo)",
		"/factory fix\n```\n/factory cancel\n```":            "fix(```\n/factory cancel\n```)",
		"```\nlog\n```\n/factory retry":                      "retry()",
		"> Shall I?\n\n/factory approve":                     "approve()",
		"/factory approved":                                  "approved()",
		"/factory approve?":                                  "approve?()",
		"/factory\napprove":                                  "(approve)",
		"@Robot, rename it":                                  "@(rename it)",
		"@robot[bot] rename it":                              "@(rename it)",
		"@robot cancel.":                                     "@cancel()",
		"@robot cancel the timer when it closes":             "@(cancel the timer when it closes)",
		"@robot pause please":                                "@pause()",
		"@robot Could you review this pull request again? 🙏": "@review()",
		"@robot stop":                                        "@stop()",
		"@robot fix this":                                    "@fix(fix this)",
		"@robot do not cancel":                               "@(do not cancel)",
		"@robot cancel the request":                          "@(cancel the request)",
		"- /factory resume\n1. /factory fix it":              "resume() fix(it)",
		"**/factory steer use tabs**":                        "steer(use tabs)",
		"* **/factory fix**: the *typo*":                     "fix(the *typo*)",
		"_/factory fix my_name_\nand more":                   "fix(my_name\nand more)",
		"/factory approve_all":                               "approve_all()",
		"Thanks! /factory steer use tabs":                    "steer(use tabs)",
		"/factory fix this.\nAlso, /factory pause is slow":   "fix(this.\nAlso, /factory pause is slow)",

		"- `/factory approve`":             "",
		"> - /factory approve":             "",
		"```\n- /factory approve\n```":     "",
		"Try `a. /factory approve now`":    "",
		"Look: /factory is a path":         "",
		"> /factory approve":               "",
		"> She wrote:\n/factory approve":   "",
		"`/factory approve`":               "",
		"Write `a\n/factory approve` here": "",
		"```\n/factory approve\n```":       "",
		"~~~\n/factory approve":            "",
		"Try:\n\n    /factory approve":     "",
		"<!--\n/factory approve\n-->":      "",
		"Hm <!--\n/factory approve\n-->":   "",
		"<pre>\n/factory approve\n</pre>":  "",
		"Say /factory approve":             "",
		"/factory/main.go is broken":       "",
		"Thanks, @robot":                   "",
		"@robot-two rename it":             "",
		"@robot/team rename it":            "",
	} {
		var got []string
		_, commands := markdown.Commands(body, "robot[bot]")
		for _, c := range commands {
			got = append(got, fmt.Sprintf("%s%s(%s)", map[bool]string{true: "@"}[c.Mention], c.Verb, c.Text))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", body, got, want)
		}
	}
}

func TestOnlyCommands(t *testing.T) {
	for body, want := range map[string]bool{
		"/factory fix": true, "/factory pause\nI will take it from here.": true, "@robot review": true,
		"/factory fix the typo": false, "There is a typo.\n/factory fix": false, "@robot rename it": false, "Rename it": false,
	} {
		if got := markdown.OnlyCommands(body, "robot"); got != want {
			t.Errorf("%q gives %t", body, got)
		}
	}
}
