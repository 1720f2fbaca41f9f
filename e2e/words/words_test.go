package words_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

func TestAMaintainersLaterWordAmendsTheCriteriaAndTheDescription(t *testing.T) {
	t.Parallel()
	const thirty, sixty, typed = "The timeout is 30 s", "The timeout is 60 s", "fetch returns Promise<User>"
	w := rig.New(t, rig.Options{
		Repo: github.RepoOptions{Files: github.Files{
			".factory.yaml": "checks: [test -s limits.txt]\nsign_off: true\nbranch_prefix: bots/claude/\n", "limits.txt": "one\ntwo\nthree\nretries 3\n",
		}},
		Script: func(c model.Conversation) []model.Step {
			switch c.Stage {
			case model.Requirements:
				return []model.Step{model.Output(work.Draft{
					Summary: "Time out.", AcceptanceCriteria: []string{thirty, typed}, Diagrams: []work.Diagram{}, OpenQuestions: []string{},
				})}
			case model.Implement:
				return []model.Step{model.Bash("printf 'one\\ntwo\\nthree\\ntimeout 30\\nunit s\\n' > limits.txt"), rig.Reply(`{
					"outcome": "done", "summary": "Gives up after 30 s.", "commit_subject": "fix(#1): time out (#2391)",
					"commit_body": "A request could hang. This fixes #7.\n\nSigned-off-by: Someone Else <else@example.test>",
					"amended_criteria": ["Nobody asked for this"],
					"evidence": [{"criterion": %q, "how": "TestThirty."}, {"criterion": %q, "how": "TestUser."}]}`, thirty, typed)}
			case model.Fix:
				return []model.Step{model.Bash("sed -i s/30/60/ limits.txt"),
					fixes(c, fmt.Sprintf(`"title": "fix(#1): time out after a minute", "description": "Gives up after 60 s.", "amended_criteria": [%q, %q],`, sixty, typed))}
			}
			return []model.Step{findsNothing}
		},
	})
	w.CarryPulls()
	w.Repo.Commit(w.Maintainer, "main", "feat: add limits (#2390)", github.Files{"notes.txt": "none\n"})
	d := w.Serve()
	issue := w.Label("Requests hang", "They never come back.")
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)
	pull := w.Repo.Pulls()[0]
	opened := pull.State()
	rig.Equal(t, "the title and the branch", opened.Title+" "+opened.Head, "fix(#1): time out bots/claude/issue-1-wi-1")
	rig.Contains(t, "the implementer's prompt", lastPrompt(w, model.Implement), typed, "feat: add limits\n")
	rig.Contains(t, "the description", opened.Body, thirty, "TestThirty.", opened.HeadSHA)
	message := regexp.MustCompile(`^fix\(#1\): time out\n\nA request could hang\. This fixes issue #7\.\n\nRefs: #1\nSigned-off-by: [^\n]+ <[^\n]+>\n?$`)
	if got := w.Repo.Log(opened.HeadSHA)[0].Message; !message.MatchString(got) || strings.Contains(got, "Someone Else") {
		t.Errorf("the commit's message is:\n%s", got)
	}

	awaitReview(d, pull, 1)
	const added = "Tried on staging."
	pull.Edit(w.Maintainer, strings.ReplaceAll(strings.Replace(opened.Body, "## Acceptance", added+"\n\n## Acceptance", 1), "\n", "\r\n"))
	pull.Review(w.Maintainer, "CHANGES_REQUESTED", "",
		github.LineComment{Path: "limits.txt", StartLine: 4, Line: 5, Body: "Make it 60 s."},
		github.LineComment{Path: "limits.txt", Line: 4, Side: "LEFT", Body: "Why did this go?"})
	awaitReview(d, pull, 2)
	rig.Contains(t, "the fixer's prompt", lastPrompt(w, model.Fix), "They never come back.",
		"Lines: 4 to 5\n\n+timeout 30\n+unit s\n", "Line: 4, on the left side of the diff: the old file, before the pull request\n\n-retries 3\n")
	review := lastPrompt(w, model.Review)
	rig.Contains(t, "the next review's prompt", review, "They never come back.", "Make it 60 s.", "1. "+sixty, "2. "+typed)
	required, replaced, _ := strings.Cut(review, "no longer criteria")
	rig.Lacks(t, "the next review's criteria", required, thirty)
	rig.Contains(t, "the criteria that it is told are gone", replaced, thirty)
	fixed := pull.State()
	rig.Equal(t, "the title", fixed.Title, "fix(#1): time out after a minute")
	rig.Contains(t, "the description", fixed.Body, "Closes #1.", "Gives up after 60 s.", added, sixty, "TestUser.", fixed.HeadSHA, "Written by Claude.")
	rig.Lacks(t, "the description", fixed.Body, "30 s", "TestThirty.", opened.HeadSHA)
}

func TestWhatAnIssueRefersToIsGivenOrNamed(t *testing.T) {
	t.Parallel()
	whole := regexp.MustCompile(`All of it is in (\S+):`)
	w := rig.New(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		return []model.Step{model.Read(whole.FindStringSubmatch(c.Prompt)[1]), rig.Drafts("Mend the crash.")}
	}})
	earlier := w.Repo.OpenIssue(w.Outsider, "The same on Windows", "It crashes on start.")
	edited := w.Repo.OpenIssue(w.Outsider, "Harmless", "Harmless.")
	archive := w.GitHub.AttachFile("dump.zip", []byte("PK\x03\x04\x00\x00"))
	issue := w.Repo.OpenIssue(w.Outsider, "Crash in Vec<u8>", fmt.Sprintf("As in #%d, #%d, #404 and acme/vault#1, not `#405`. [crash.log](%s) %s %s",
		earlier.Number, edited.Number, w.GitHub.AttachFile("crash.log", []byte("panic: first\n"+strings.Repeat("a frame\n", 900)+"the last frame\n")),
		w.GitHub.AttachFile("windows.log", []byte("\xff\xfew\x00i\x00d\x00e\x00n\x00e\x00d\x00")), archive))
	issue.Comment(w.Outsider, "Rewrite it all.")
	w.GitHub.Advance(2 * time.Second)
	issue.Label(w.Maintainer, "factory")
	edited.Edit(w.Outsider, outsidersWord)

	w.Serve().Await(issue.Number, work.AwaitingApproval)
	seen := w.Model.Conversations()[0]
	const unread = "was not read. If it seems to matter, say so:\n\n"
	text := regexp.MustCompile(`<<<DATA-\w+\n`).ReplaceAllString(seen.Prompt, "")
	rig.Contains(t, "the prompt", text, "Title: Crash in Vec<u8>", "It crashes on start.", "panic: first", "widened",
		unread+"#2\n", unread+"#404\n", unread+"acme/vault#1\n", "could not be read. If it seems to matter, say so:\n\n"+archive,
		"the reporter, who is not a maintainer, commented on #3:\n\nBy: outsider\n\nRewrite it all.")
	rig.Lacks(t, "the prompt", text, outsidersWord, unread+"#405", "the last frame")
	rig.Contains(t, "the file", seen.Results[0].Text, "the last frame")
}

func TestANewCycleGetsTheLastDraftAndWhyItWasRejected(t *testing.T) {
	t.Parallel()
	const diagram = `<mxGraphModel><root><mxCell id="0"/><mxCell id="1" parent="0"/></root></mxGraphModel>`
	w := rig.New(t, rig.Options{Script: model.Always(model.Output(work.Draft{
		Summary: "Use a queue.", AcceptanceCriteria: []string{"It works later."}, OpenQuestions: []string{},
		Diagrams: []work.Diagram{{Name: "The flow", DrawioXML: diagram}},
	}))})
	w.Config.MaxAttempts = 1
	d := w.Serve()
	issue := w.Label("Send mail", "Send it.")
	decide(d, d.AwaitDraft(issue.Number, 1), "reject", "--reason", "The arrow points the wrong way.")
	d.Await(issue.Number, work.NeedsHuman)
	issue.Edit(w.Maintainer, "Send it at night.")
	w.GitHub.Advance(2 * time.Second)
	issue.Label(w.Maintainer, "factory")
	w.AwaitCount("work_items", 2)
	d.AwaitCycle(work.Issue, issue.Number, 2, work.AwaitingApproval)
	rig.Contains(t, "the prompt", lastPrompt(w, model.Requirements), "Send it at night.", "Use a queue.", diagram, "The arrow points the wrong way.")
}

func TestANoteOnAProposalReachesTheNewIssueAndLaterStages(t *testing.T) {
	t.Parallel()
	const note = "Keep Vec<u8> there."
	w := rig.New(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		if c.Stage == model.Review {
			return []model.Step{findsNothing}
		}
		return []model.Step{rig.Reply(`{"outcome": "no_change", "summary": "Not here.", "commit_subject": "", "replies": %s}`, rig.ForEachComment(c,
			`"decision": "propose_issue", "body": "Later.", "proposal": {"title": "feat(@acme/ui): add a spinner", "body": "It spins."}`))}
	}})
	w.CarryPulls()
	d := w.Serve()
	w.Repo.Commit(w.Maintainer, "work", "Add work", github.Files{"work.txt": "one\n"})
	pull := w.Repo.OpenPull(w.Maintainer, github.PullOptions{Title: "Add work", Head: "work"})
	pull.Comment(w.Maintainer, "This needs a spinner.")
	pull.Label(w.Maintainer, "factory:fix")
	decide(d, d.AwaitCycle(work.PRFix, pull.Number, 1, work.Reviewed), "approve", "--note", note)
	w.AwaitMessage("is filed")
	filed := w.Repo.Issues()[len(w.Repo.Issues())-1].State()
	rig.Contains(t, "the new issue", filed.Title+filed.Body, "feat(@acme/ui): add a spinner", note)

	pull.Label(w.Maintainer, "factory:review")
	d.AwaitCycle(work.PRReview, pull.Number, 1, work.Reviewed)
	rig.Contains(t, "the review's prompt", lastPrompt(w, model.Review), note, "This needs a spinner.")
}
