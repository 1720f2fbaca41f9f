package words_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

// awkward holds what a cleaner, a template or a fence could spoil.
var awkward = []string{
	"return Promise<User>", "use Vec<u8> and Map<String, List<A>>", "keep a < b && c > d", "say \"60 s\", not '30 s'", "ask @maintainer about $HOME",
	"write {{.Body}} and %s", "日本語で書く 👩‍👩‍👧", "first this\n\n\n\nthen that", "mind `<b>` and *stars*", "C:\\temp\\new &amp; more",
}

// speakers says things at random, and remembers who has to hear what.
type speakers struct {
	w      *rig.World
	random *rand.Rand
	issue  *github.Issue
	pull   *github.Pull

	mu       sync.Mutex
	said     []string // by maintainers
	hearings int
}

const outsidersWord = "marmalade"

// words is something new for a maintainer to say. No stage may start until it has been said.
func (s *speakers) words() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.said = append(s.said, fmt.Sprintf("Point %d: %s.", len(s.said)+1, awkward[s.random.IntN(len(awkward))]))
	return s.said[len(s.said)-1]
}

// hear checks the first request of a run of the model.
func (s *speakers) hear(c model.Conversation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hearings += len(s.said)
	for _, words := range s.said {
		if !strings.Contains(c.FirstPrompt+c.Prompt, words) {
			s.w.T.Errorf("the stage %s did not get %q:\n%s", c.Stage, words, c.Prompt)
		}
	}
	if strings.Contains(c.Body, outsidersWord) {
		s.w.T.Errorf("the stage %s got an outsider's later text:\n%s", c.Stage, c.Prompt)
	}
}

// chatter says a few things on GitHub that start no work.
func (s *speakers) chatter() {
	w, topic := s.w, s.issue
	if s.pull != nil && s.random.IntN(2) == 0 {
		topic = s.pull.Issue
	}
	ways := []func(){
		func() { topic.Comment(w.Maintainer, s.words()) },
		func() { topic.EditComment(w.Maintainer, topic.Comment(w.Maintainer, "A moment."), s.words()) },
		func() { topic.Comment(w.Outsider, "I want "+outsidersWord) },
		func() {
			later := w.Repo.OpenIssue(w.Outsider, outsidersWord, outsidersWord)
			topic.Comment(w.Maintainer, fmt.Sprintf("%s See #%d.", s.words(), later.Number))
		},
	}
	if s.pull != nil {
		ways = append(ways,
			func() { s.pull.Edit(w.Maintainer, s.words()+"\n\n"+s.pull.State().Body) },
			func() { s.pull.Review(w.Maintainer, "APPROVED", s.words(), s.onLine(s.words())) },
			func() { s.pull.Review(w.Outsider, "COMMENTED", outsidersWord, s.onLine(outsidersWord)) })
	}
	for _, way := range s.random.Perm(len(ways))[:len(ways)-1] {
		ways[way]()
	}
}

func (s *speakers) onLine(body string) github.LineComment {
	return github.LineComment{Path: "greeting.txt", Line: 1, Body: body}
}

func TestAMaintainersWordsReachEveryLaterStage(t *testing.T) {
	t.Parallel()
	seed, _ := strconv.ParseUint(os.Getenv("FACTORY_TEST_SEED"), 10, 64)
	for _, seed := range []uint64{seed, seed + 1} {
		t.Run(fmt.Sprintf("FACTORY_TEST_SEED=%d", seed), func(t *testing.T) {
			t.Parallel()
			speakThroughOneIssue(t, seed)
		})
	}
}

func speakThroughOneIssue(t *testing.T, seed uint64) {
	t.Helper()
	s := &speakers{random: rand.New(rand.NewPCG(seed, 0))}
	var helped atomic.Bool
	w := rig.New(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		if len(c.Results) == 0 {
			s.hear(c)
		}
		switch {
		case c.Stage == model.Requirements:
			return []model.Step{rig.Drafts("Greet the reader.")}
		case c.Stage == model.Review:
			return []model.Step{findsNothing}
		case c.Stage == model.Fix:
			return []model.Step{model.Write("fix-"+c.ID+".txt", "mended\n"), fixes(c, "")}
		case !helped.Load():
			return []model.Step{rig.Implements("no_change", "I am stuck.")}
		}
		return []model.Step{model.Write("greeting.txt", "hello\n"), model.Write("CODEOWNERS", "* @acme/shop\n"), rig.Implements("done", "Greets.")}
	}})
	w.CarryPulls()
	s.w, s.issue = w, w.Repo.OpenIssue(w.Outsider, "Greet", "Please greet.")
	number, ref := s.issue.Number, w.Ref(s.issue.Number)
	s.issue.Comment(w.Maintainer, s.words())
	w.GitHub.Advance(2 * time.Second)
	s.issue.Label(w.Maintainer, "factory")
	d := w.Serve()

	first := d.AwaitDraft(number, 1)
	s.chatter()
	decide(d, first, "reject", "--reason", s.words())
	second := d.AwaitDraft(number, 2)
	s.chatter()
	decide(d, second, "approve", "--note", s.words())
	for retry := range 2 { // the second note must not replace the first
		d.AwaitCount(fmt.Sprintf("work_items WHERE status = 'needs_human' AND retries = %d", retry), 1)
		s.chatter()
		helped.Store(retry == 1)
		d.Run("retry", ref, "--note", s.words())
	}
	decide(d, d.Await(number, work.AwaitingApproval), "approve", "--note", s.words())
	d.Await(number, work.PROpen)
	s.pull = w.Repo.Pulls()[0]
	awaitReview(d, s.pull, 1)
	// An edit by a maintainer counts only while no outsider has made one.
	if seed%2 == 0 {
		s.issue.Edit(w.Maintainer, "Please greet. "+s.words())
	} else {
		s.issue.Edit(w.Outsider, "Please serve "+outsidersWord)
	}
	for review := 1; review <= 2; review++ {
		s.chatter()
		s.pull.Review(w.Maintainer, "CHANGES_REQUESTED", s.words(), s.onLine(s.words()))
		awaitReview(d, s.pull, review+1)
	}
	d.Stop()
	if s.hearings < 100 {
		t.Errorf("only %d sayings were looked for", s.hearings)
	}
}
