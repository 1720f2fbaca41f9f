package review_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/pipeline/review"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

func newWorld(t *testing.T, files github.Files, script model.Script) *rig.World {
	t.Helper()
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Files: files}, Script: script})
	w.Config.Schedules.PollPRs = w.Config.Schedules.PollIssues
	return w
}

func reviews(summary string, findings []work.Finding, verdicts ...review.Verdict) model.Step {
	return model.Output(struct {
		Summary  string           `json:"summary"`
		Findings []work.Finding   `json:"findings"`
		Threads  []review.Verdict `json:"threads"`
	}{summary, append([]work.Finding{}, findings...), append([]review.Verdict{}, verdicts...)})
}

var commentLine = regexp.MustCompile(`(?m)^comment_id: (\d+)$`)

// verdict answers the thread in the prompt that holds a text.
func verdict(c model.Conversation, text string, resolved bool, reply string) review.Verdict {
	before, _, _ := strings.Cut(c.Prompt, text)
	var id int64
	for _, match := range commentLine.FindAllStringSubmatch(before, -1) {
		id = rig.Must(strconv.ParseInt(match[1], 10, 64))
	}
	return review.Verdict{CommentID: id, Resolved: resolved, Reply: reply}
}

// ask labels a pull request and waits for its nth review to end in a status.
func ask(d *rig.Daemon, pull *github.Pull, nth int, status work.Status) view.ItemDetail {
	d.T.Helper()
	pull.Label(d.Maintainer, d.Config.ReviewLabel)
	return d.AwaitCycle(work.PRReview, pull.Number, nth, status)
}

// posted returns factory's reviews, without the empty ones that carry replies.
func posted(w *rig.World, pull *github.Pull) (found []github.Review) {
	for _, r := range pull.Reviews() {
		if r.Author == w.Account.Login && r.Body != "" {
			found = append(found, r)
		}
	}
	return found
}

func openMusts(w *rig.World) int {
	return w.Count(`review_findings WHERE state = 'open' AND severity = 'must'`)
}

func lastConversation(w *rig.World) model.Conversation {
	all := w.Model.Conversations(model.Review)
	return all[len(all)-1]
}

func numbered(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "result = append(result, compute(input, %d))\n", i+1)
	}
	return text.String()
}
