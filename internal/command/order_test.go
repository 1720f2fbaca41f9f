package command

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

func TestWhatCounts(t *testing.T) {
	self, person, bot := github.User{ID: 1, Login: "robot"}, github.User{ID: 2, Login: "ann"}, github.User{ID: 3, Login: "echo[bot]", Bot: true}
	trusted := facts{AllCommands: true, Authorised: true}
	for name, c := range map[string]struct {
		by    github.User
		body  string
		pull  bool
		known facts
		want  string
	}{
		"a mention on a pull request": {person, "@robot rename it", true, trusted, "fix"},
		"a mention on an issue":       {person, "@robot rename it", false, trusted, "steer"},
		"a mention of a person":       {person, "@robot rename it\n/factory review", true, facts{true, true, false, true}, "ignored review"},
		"a bot's mention":             {bot, "@robot thanks", true, trusted, ""},
		"a bot's command":             {bot, "/factory fix", true, trusted, "fix"},
		"a personal token":            {self, "/factory fix", true, trusted, "fix"},
		"a marked post":               {person, "/factory fix\n\n" + markdown.Marker("pr_review", 1), true, trusted, ""},
		"an outsider":                 {person, "/factory fix\n/factory what", true, facts{AllCommands: true}, "ignored ignored"},
		"edited":                      {person, "/factory fix\n/factory review", true, facts{true, true, true, false}, "refused ignored"},
		"only decisions":              {person, "/factory cancel\n/factory approve", false, facts{Authorised: true}, "ignored approve"},
		"the wrong place":             {person, "/factory review", false, trusted, "refused"},
		"a pause on an issue":         {person, "/factory pause", false, trusted, "pause"},
		"polite mentions":             {person, "@robot pause please\n@robot please review\n@robot stop", true, trusted, "pause review pause"},
		"stopping an issue":           {person, "@robot stop\n@robot cancel this", false, trusted, "cancel cancel"},
		"a polite approval":           {person, "@robot approve please\n@robot approve", false, trusted, "refused approve"},
		"in mid-line":                 {person, "Thanks! /factory cancel", false, trusted, "refused"},
		"nothing said":                {person, "/factory steer\n/factory reject", false, trusted, "refused refused"},
		"too many":                    {person, strings.Repeat("/factory review\n", 1000), true, trusted, "refused"},
	} {
		var got []string
		for _, o := range judge(ordersIn(github.Remark{Author: c.by, Body: c.body}, c.pull, self), c.known) {
			switch {
			case o.Ignored:
				got = append(got, "ignored")
			case o.Refusal != "":
				got = append(got, "refused")
			default:
				got = append(got, string(o.Verb))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhichItemIsRetried(t *testing.T) {
	issue := work.Item{ID: 1, Kind: work.Issue, Status: work.PROpen}
	failed := work.Item{ID: 2, Kind: work.PRFix, Status: work.Failed}
	for want, newestFirst := range map[int64][]work.Item{
		2: {{ID: 3, Kind: work.PRReview, Status: work.Reviewed}, failed, issue},
		4: {{ID: 4, Kind: work.PRFix, Status: work.Reviewed}, failed, issue},
		5: {{ID: 5, Kind: work.Issue, Status: work.Drafting}, failed, issue},
	} {
		if got := itemToRetry(newestFirst).ID; got != want {
			t.Errorf("got item %d, want %d", got, want)
		}
	}
}
