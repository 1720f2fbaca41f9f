package steering_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

var (
	wish = regexp.MustCompile(`Please add (\w+)\.`)
	done = rig.Implements("done", "It greets.")
)

// obey appends a line each time that the latest prompt asks for one, so a message that is told twice shows in the commit.
func obey(c model.Conversation) (steps []model.Step) {
	for _, match := range wish.FindAllStringSubmatch(c.Prompt, -1) {
		steps = append(steps, model.Bash("echo "+match[1]+" >> greeting.txt"))
	}
	return steps
}

func id(number int64) string { return strconv.FormatInt(number, 10) }

func deliveries(d *rig.Daemon, itemID int64) (texts []string) {
	for _, entry := range rig.Get[view.Transcript](d, fmt.Sprintf("/items/%d/transcript", itemID)).Entries {
		if entry.Kind == "steering" {
			texts = append(texts, entry.Text)
		}
	}
	return texts
}

// heldCommand waits at a gate, which the sandbox has to allow.
func heldCommand(w *rig.World, gate *rig.Gate) string {
	w.Config.Sandbox.AllowHosts = append(w.Config.Sandbox.AllowHosts, gate.Host)
	return "curl -fsS " + gate.URL
}

func TestMessagesDuringAToolAndTheLastResponseReachTheCommit(t *testing.T) {
	t.Parallel()
	gate, lastResponse := rig.NewGate(t), make(chan struct{})
	var held string
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		switch {
		case strings.Contains(c.Prompt, "Please add two."):
			return append(obey(c), rig.Reply(`{"outcome": "done", "summary": "It counts.", "commit_subject": "Count",
				"amended_criteria": ["greeting.txt counts to two"], "evidence": []}`))
		case c.Run == 1:
			return []model.Step{model.Bash("echo hello > greeting.txt; " + held), model.Read("greeting.txt"), model.Read("greeting.txt"), done}
		}
		return append(obey(c), model.Wait(lastResponse), done)
	})})
	held = heldCommand(w, gate)
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	d.Approve(issue.Number)
	gate.AwaitVisitor()

	other := w.Serve()
	rig.Contains(t, "the answer", other.Run("steer", w.Ref(issue.Number), "Please add one."), "gets the message now")
	gate.Open()
	w.AwaitHeldAgent()
	other.Run("steer", w.Ref(issue.Number), "Please add two.")
	close(lastResponse)

	it := d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "the pushed file", w.PushedFile("greeting.txt"), "hello\none\ntwo\n")
	rig.Equal(t, "conversations", len(w.Model.Conversations(model.Implement)), 1)
	rig.Contains(t, "the description", w.Repo.Pulls()[0].State().Body, "It counts.", "greeting.txt counts to two")
	rig.Equal(t, "deliveries", fmt.Sprint(deliveries(d, it.ID)), "[Please add one. Please add two.]")
	rig.Contains(t, "the transcript", d.Run("logs", id(it.ID)), "delivered at", "Please add one.")
	rig.Contains(t, "the answer", d.Run("steer", id(it.ID), "Thanks."), "nothing is at work")
}

func TestMessagesAroundAKillReachTheCommitOnce(t *testing.T) {
	t.Parallel()
	revived := make(chan struct{})
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		if c.Run == 1 {
			return []model.Step{model.Write("greeting.txt", "hello\n"), model.Wait(revived), done}
		}
		return append(obey(c), done)
	})})
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	d.Approve(issue.Number)
	w.AwaitHeldAgent()
	d.AwaitSavedConversation()
	d.Run("steer", w.Ref(issue.Number), "Please add one.")
	d.KillAndBury()
	close(revived)
	d.Start()

	it := d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "the pushed file", w.PushedFile("greeting.txt"), "hello\none\n")
	rig.Equal(t, "conversations", len(w.Model.Conversations(model.Implement)), 1)
	rig.Equal(t, "deliveries", len(deliveries(d, it.ID)), 1)
}

// The stand-in writes each message that it is given into a file.
func TestLateMessagesAreTakenUpBeforeADraftAChangeOrAPush(t *testing.T) {
	t.Parallel()
	base, commit := rig.NewGate(t), rig.NewGate(t)
	w := rig.New(t, rig.Options{})
	w.Config.Approval.OnGitHub = true // so the draft waits for the checks on the base
	check := fmt.Sprintf("if [ -d notes ]; then %s; else %s; fi", heldCommand(w, commit), heldCommand(w, base))
	w.Repo.Commit(w.Maintainer, "main", "Configure", github.Files{".factory.yaml": fmt.Sprintf("proof: false\nchecks: [%q]\n", check)})
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	steer := func(text string) { d.Run("steer", w.Ref(issue.Number), text) }

	w.AwaitCount("flow_runs WHERE wait_reason = 'the checks on the base commit'", 1)
	steer("After the draft.")
	base.Open()
	it := d.Await(issue.Number, work.AwaitingApproval)
	rig.Equal(t, "runs before the draft is shown", rig.Outcomes(it), "done done")
	rig.Equal(t, "drafts on the issue", len(issue.Comments()), 1)
	steer("Before the approval.")
	d.Approve(issue.Number)

	commit.AwaitVisitor()
	steer("During the checks.")
	commit.Open()
	it = d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "the pushed file", w.PushedFile(agent.SteeringFile), "- After the draft.\n- Before the approval.\n- During the checks.\n")
	rig.Equal(t, "runs", rig.Outcomes(it), "done done done done")
	rig.Equal(t, "deliveries", len(deliveries(d, it.ID)), 3)
	rig.Equal(t, "failures", w.Count("flow_steps WHERE failure IS NOT NULL"), 0)
}

func TestAMessageAfterACommitWasPutUpForApprovalIsNotPushedPast(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Files: github.Files{".factory.yaml": "protected_paths: ['notes/**']\n"}}})
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	d.Approve(issue.Number)
	nthRequest := func(n int) string {
		w.AwaitCount("approval_requests", n)
		return id(d.Await(issue.Number, work.AwaitingApproval).Approvals[0].ID)
	}
	stale := nthRequest(2)
	d.Run("steer", w.Ref(issue.Number), "One more thing.")
	d.Run("approve", stale)
	d.Run("approve", nthRequest(3))
	d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "the pushed file", w.PushedFile(agent.SteeringFile), "- One more thing.\n")
}

func TestAMessageToTheIssueReachesTheReviewOfItsPullRequest(t *testing.T) {
	t.Parallel()
	answer := make(chan struct{})
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		switch {
		case c.Stage == model.Implement:
			return []model.Step{model.Write("greeting.txt", "hello\n"), done}
		case strings.Contains(c.Prompt, "Mind the spelling."):
			return []model.Step{rig.Reply(`{"summary": "The spelling is right.", "findings": [], "threads": []}`)}
		}
		return []model.Step{model.Wait(answer), rig.Reply(`{"summary": "Fine.", "findings": [], "threads": []}`)}
	})})
	w.CarryPulls()
	d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
	d.Approve(issue.Number)
	w.AwaitHeldAgent()
	rig.Contains(t, "the answer", d.Run("steer", id(d.Await(issue.Number, work.PROpen).ID), "Mind the spelling."), "gets the message now")
	close(answer)
	pull := w.Repo.Pulls()[0]
	testkit.Eventually(t, "the review", func() bool { return len(pull.Reviews()) > 0 })
	rig.Contains(t, "the review", pull.Reviews()[0].Body, "The spelling is right.")
}
