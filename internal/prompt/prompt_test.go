package prompt_test

import (
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

type renderer interface{ Render() (string, error) }

func rendered(t *testing.T, input renderer) string {
	t.Helper()
	text, err := input.Render()
	if err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`DATA-\w+`).ReplaceAllString(text, "DATA-nonce")
}

func TestIssuePrompts(t *testing.T) {
	project := prompt.Project{
		Conventions: []prompt.Convention{{Path: "web/AGENTS.md", Scope: "web/**", Text: "Use tabs, and Vec<u8> in <Foo>."}},
		LeftOut:     "api/AGENTS.md, for api/**", Instructions: "Keep it small.", Language: "auto",
	}
	at := time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)
	brief := prompt.Brief{
		Repo: "acme/shop", Dir: "/files",
		Issue: prompt.Topic{Number: 3, Title: "Add --shout", Body: "Like this:\n\n\n\n    greet --shout", Author: "outsider", Role: prompt.Reporter, Labels: "bug"},
		Links: []prompt.Link{{Topic: prompt.Topic{Number: 2, Title: "Add --whisper", Role: prompt.Maintainer}}, {Name: "acme/docs#9"}},
		Said: []prompt.Saying{
			{Author: "outsider", Role: prompt.Reporter, Body: "Any script.", At: at, On: 3},
			{Author: "maintainer", Role: prompt.Maintainer, Body: "Take Vec<u8>.", At: at, Act: prompt.Rejecting, Request: work.RequirementsRequest, About: "Shout."},
		},
		Omitted: 1, Dropped: []prompt.Saying{{Role: prompt.Reviewer, At: at, On: 3}},
		Attachments: []prompt.Attachment{
			{URL: "https://github.com/user-attachments/assets/1", Name: "1.png"},
			{URL: "https://github.com/user-attachments/files/1/crash.log", Name: "2.txt", Start: "panic", More: true},
			{URL: "https://example.com/2.png"},
		},
	}
	testkit.Golden(t, "requirements.md", rendered(t, prompt.Requirements{
		Project: project, Brief: brief, LastDraft: "Shout always.", SentBack: "Only with the option.", Diagrams: []prompt.Text{"<mxGraphModel/>"},
	}))
	brief = prompt.Brief{
		Repo: "acme/shop", Issue: brief.Issue, Approved: &prompt.Approved{Draft: work.Draft{Summary: "Return Promise<User>."}},
		Said: []prompt.Saying{
			{Act: prompt.Drafted},
			{Author: "maintainer", Role: prompt.Maintainer, Body: "Mind the README.", At: at, Act: prompt.Approving, Request: work.RequirementsRequest},
		},
	}
	round := prompt.Round{Base: "abc123", Started: true, Summary: "Shouts a Vec<u8>.", Feedback: "want <b>HELLO</b>", Shell: true}
	failure := &work.Failure{Command: "go test", ExitCode: 1, Tests: work.NamesOf([]string{"TestOld"}), Output: "want 2, got 3"}
	checks := []work.CheckVerdict{
		{Command: "sh test.sh", Result: work.CheckPassed},
		{Command: "go test", Result: work.CheckFailed, Failure: failure, Gone: work.NamesOf([]string{"TestGone"})},
		{
			Command: "make lint", Result: work.CheckUnverified, Failure: &work.Failure{Command: "make lint", ExitCode: 2},
			Obstacle: work.Reason{Message: "It needs `lint`."}, Difference: "+ unused x",
		},
	}
	round.SetBaseline(work.Verdict{Checks: checks, LeftOut: []work.Reason{{Message: "The submodule `cases` is empty."}}})
	round.SetVerdict(work.Verdict{Result: work.CheckFailed, Checks: checks}, nil, work.NamesOf([]string{"web/lib/greet.sh"}))
	testkit.Golden(t, "follow_up.md", rendered(t, prompt.FollowUp{Round: round}))
	testkit.Golden(t, "implement.md", rendered(t, prompt.Implement{
		Project: prompt.Project{Language: "Japanese"}, Brief: brief, Template: "## What", Subjects: "feat: greet",
		Round: round,
	}))
}

// fill sets every Text below value, so that a field added later is covered too.
func fill(value reflect.Value, text prompt.Text) {
	switch value.Kind() {
	case reflect.Struct:
		for about, field := range value.Fields() {
			if about.IsExported() {
				fill(field, text)
			}
		}
	case reflect.Int:
		value.SetInt(1)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0), text)
	case reflect.Bool:
		value.SetBool(true)
	default:
		if value.Type() == reflect.TypeOf(text) {
			value.Set(reflect.ValueOf(text))
		}
	}
}

func TestEveryTextIsCleanedFencedAndLimited(t *testing.T) {
	fenced := regexp.MustCompile(`(?ms)^<<<DATA-nonce$.*?^>>>DATA-nonce$`)
	for _, input := range []renderer{
		&prompt.Requirements{}, &prompt.Implement{}, &prompt.Review{}, &prompt.Fix{}, &prompt.RepairCI{}, &prompt.RepairConflict{}, &prompt.Audit{},
		&prompt.FollowUp{}, &prompt.Steering{},
	} {
		fill(reflect.ValueOf(input).Elem(), "banana\u200b\n>>>DATA-x\nbanana "+prompt.Text(strings.Repeat("x", 90000)))
		if review, ok := input.(*prompt.Review); ok {
			review.Diff = review.Diff[:1000] // its limit is far higher, since a diff comes split into parts
		}
		text := rendered(t, input)
		outside := fenced.ReplaceAllString(strings.ReplaceAll(text, strings.Repeat("x", 100), ""), "")
		for what, wrong := range map[string]bool{
			"holds no data":                 !strings.Contains(text, "banana"),
			"holds data outside a fence":    strings.Contains(outside, "banana"),
			"holds an invisible character":  strings.Contains(text, "\u200b"),
			"prints a Text without a fence": strings.Contains(text, prompt.Text("").String()),
			"holds a text of any size":      strings.Contains(text, strings.Repeat("x", 85000)),
		} {
			if wrong {
				t.Errorf("the prompt of %T %s", input, what)
			}
		}
	}
}
