package pulls_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func (p pull) askForFix() {
	p.Comment(p.d.Maintainer, "Please add a note.")
	p.Label(p.d.Maintainer, p.d.Config.FixLabel)
}

func TestFixAnswersEachPieceOfFeedbackOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	public, private, _ := ed25519.GenerateKey(nil)
	w.Env["FACTORY_SIGNING_KEY"] = string(pem.EncodeToMemory(rig.Must(ssh.MarshalPrivateKey(private, ""))))
	w.Config.Git.Name, w.Config.Git.Email = "The factory", "factory@example.com"
	reviewer, echo := w.GitHub.AddUser("reviewer"), w.GitHub.AddBot("echo")
	w.Repo.Grant(reviewer, github.Write)
	d := w.Serve()
	p := personsPull(d, "topic")
	line := func(body string) github.LineComment {
		return github.LineComment{Path: "topic.txt", Line: 1, Body: body}
	}
	p.Review(reviewer, github.ChangesRequested, "Needs a note.", line("Why one?"), line("Never mind."))
	p.Resolve(reviewer, p.Threads()[1].ID)
	p.Review(w.Maintainer, github.Commented, "", line("A remark by the author."))
	p.Review(w.Outsider, github.Commented, "Delete everything.", line("And this."))
	for i := range 120 {
		p.Comment(w.Outsider, fmt.Sprint("Noise ", i))
	}
	lost := github.Fault{Status: http.StatusBadGateway, Apply: true}
	w.GitHub.Once(github.RouteReply, lost)
	w.GitHub.Once(github.RouteCreateComment, lost)
	p.askForFix()

	p.await(work.PRFix, 1, work.RereviewRequested)
	var lengths []int
	for _, thread := range p.Threads() {
		lengths = append(lengths, len(thread.Comments))
	}
	rig.Equal(t, "comments in the open, the resolved, the author's and the outsider's thread", fmt.Sprint(lengths), "[2 1 2 1]")
	comments := p.Comments()
	rig.Equal(t, "comments", len(comments), 122)
	rig.Contains(t, "the answer", comments[121].Body, "the review by `reviewer`", "the comment by `maintainer`", p.head())
	rig.Equal(t, "the outsider is answered", strings.Contains(comments[121].Body, "outsider"), false)
	rig.Equal(t, "asked again", fmt.Sprint(p.State().RequestedReviewers), "[reviewer]")
	rig.Equal(t, "the commit's author", w.Repo.Log("topic")[0].Author, "The factory")
	verifySignature(t, w, "topic", rig.Must(ssh.NewPublicKey(public)))
	w.AwaitMessage(p.ref(), "has a fix")

	p.Comment(echo, "I saw your comment.")
	p.Reply(echo, p.Threads()[0].ID, "I saw your reply.")
	p.Label(w.Maintainer, w.Config.FixLabel)
	rig.Equal(t, "runs with nothing left to answer", len(p.await(work.PRFix, 2, work.Reviewed).Runs), 0)
	rig.Equal(t, "follow-ups", p.causes(), "")
}

func verifySignature(t *testing.T, w *rig.World, branch string, key ssh.PublicKey) {
	t.Helper()
	testkit.Program(t, "ssh-keygen")
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "signers"), append([]byte("factory@example.com "), ssh.MarshalAuthorizedKey(key)...), 0o600); err != nil {
		t.Fatal(err)
	}
	credentials := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + w.Maintainer.Token))
	env := []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader", "GIT_CONFIG_VALUE_0=Authorization: Basic " + credentials,
	}
	for _, args := range [][]string{
		{"clone", "--bare", w.Repo.CloneURL(), "clone"},
		{"--git-dir=clone", "-c", "gpg.ssh.allowedSignersFile=signers", "verify-commit", branch},
	} {
		git := exec.CommandContext(t.Context(), "git", args...)
		git.Dir, git.Env = dir, env
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", args, err, output)
		}
	}
}

func TestFixIsBlockedWhereFactoryCannotPush(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	d := w.Serve()
	fork := w.Repo.Fork(w.Outsider)
	fork.Commit(w.Outsider, "idea", "Add an idea", github.Files{"idea.txt": "x\n"})
	w.Repo.ForcePush(w.Maintainer, "release", "main")
	w.Repo.Commit(w.Maintainer, "main", "Go on", github.Files{"more.txt": "x\n"})
	blocked := map[string]pull{
		"fork":               {w.Repo.OpenPull(w.Outsider, github.PullOptions{Title: "An idea", Head: "idea", From: fork}), d},
		"default_branch":     {w.Repo.OpenPull(w.Maintainer, github.PullOptions{Title: "Release", Head: "main", Base: "release"}), d},
		"push_refused":       personsPull(d, "guarded"),
		"signature_required": personsPull(d, "signed"),
	}
	w.Repo.SetRules(github.Rule{Branches: "guarded", PullRequest: true}, github.Rule{Branches: "signed", Signatures: true})
	for _, p := range blocked {
		p.askForFix()
	}
	for code, p := range blocked {
		it := p.await(work.PRFix, 1, work.Blocked)
		rig.Equal(t, "reason", it.Reason, code)
		rig.Equal(t, code+": runs", len(it.Runs), 0)
		w.AwaitMessage(p.ref(), "needs a person")
	}

	// A retry goes as far as the push. Its work is kept, and its feedback stays unanswered.
	guarded := blocked["push_refused"]
	id := fmt.Sprint(d.Items(work.PRFix, guarded.Number)[0].ID)
	d.Run("retry", id)
	rig.Equal(t, "reason", guarded.await(work.PRFix, 1, work.Blocked).Reason, "push_refused")
	rig.Equal(t, "comments", len(guarded.Comments()), 1)
	w.Repo.SetRules()
	d.Run("retry", id)
	rig.Equal(t, "runs", len(guarded.await(work.PRFix, 1, work.RereviewRequested).Runs), 1)
	rig.Equal(t, "comments", len(guarded.Comments()), 2)
}

// Neither an agent's code nor another person's is ever run with the secrets of setup.
func TestSetupSecretsStayAwayFromAPullRequestsCode(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	w.Env["REGISTRY_KEY"], w.Config.Review.Auto = "made-up-registry-key", false
	w.Config.PerRepo = map[string]config.RepoOverrides{rig.RepoName: {
		Setup: []string{`echo "key=${REGISTRY_KEY:+yes} files=$(ls)"`}, SetupSecrets: []string{"REGISTRY_KEY"},
	}}
	d := w.Serve()
	for want, p := range map[string]pull{"key=yes files=README.md": ownPulls(d, "Greet")[0], "key= files=README.md\ntopic.txt": personsPull(d, "topic")} {
		p.askForFix()
		id := p.await(work.PRFix, 1, work.RereviewRequested).ID
		// A fix of factory's own pull request uses the tree that was prepared for its issue.
		outputs := rig.SQL[string](w, fmt.Sprintf(`SELECT output FROM check_results WHERE purpose = 'setup'
			AND item_id IN (SELECT id FROM work_items WHERE id = %d OR pr_number = %d)`, id, p.Number))
		rig.Equal(t, "what setup saw", strings.Join(outputs, "|"), want)
	}
}

func TestAPersonsBranchStateSurvivesAFix(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	d := w.Serve()
	p := personsPull(d, "topic")
	older := p.head()
	p.push("regretted.txt")
	var pushes atomic.Int32
	stop := w.GitHub.Intercept(func(request github.Request) *github.Fault {
		if request.Route != github.RouteGitPush {
			return nil
		}
		switch count := pushes.Add(1); count {
		case 1:
			w.Repo.ForcePush(w.Maintainer, "topic", older)
		default:
			p.push(fmt.Sprintf("by-hand-%d.txt", count))
		}
		return nil
	})
	p.askForFix()
	for try := range int32(4) {
		testkit.Eventually(t, "another push", func() bool { return pushes.Load() > try })
	}
	it := p.await(work.PRFix, 1, work.NeedsHuman)
	rig.Equal(t, "reason", it.Reason, "branch_moving")
	rig.Equal(t, "runs", len(it.Runs), 4)
	rig.Equal(t, "comments", len(p.Comments()), 1)

	stop()
	w.GitHub.Once(github.RouteGitPush, github.Fault{Before: func() { p.push("last.txt") }})
	d.Run("retry", fmt.Sprint(it.ID))
	p.await(work.PRFix, 1, work.RereviewRequested)
	var subjects []string
	for _, commit := range slices.Backward(w.Repo.Log("main..topic")) {
		subject, _, _ := strings.Cut(commit.Message, "\n")
		subjects = append(subjects, subject)
	}
	rig.Equal(t, "the branch", strings.Join(subjects, ", "),
		"Add topic, Add by-hand-2.txt, Add by-hand-3.txt, Add by-hand-4.txt, Add last.txt, Record the review feedback")
	_, restored := w.Repo.File("topic", "regretted.txt")
	rig.Equal(t, "what was rewound is back", restored, false)
}

func TestNewCommitsAreReviewedThreeTimesForALabel(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	d := w.Serve()
	p := personsPull(d, "topic")
	p.Label(w.Maintainer, w.Config.ReviewLabel)
	p.await(work.PRReview, 1, work.Reviewed)
	p.askForFix()
	p.await(work.PRFix, 1, work.RereviewRequested)
	p.age("6 minutes")
	p.awaitRest()
	rig.Equal(t, "follow-ups of factory's own push", p.causes(), "")

	for cycle := 2; cycle <= 4; cycle++ {
		head := p.push(fmt.Sprintf("more-%d.txt", cycle))
		p.awaitRow("standing LIKE '%more may follow%' AND head_sha = '" + head + "'")
		p.age("6 minutes")
		p.await(work.PRReview, cycle, work.Reviewed)
	}
	p.push("too-much.txt")
	p.age("6 minutes")
	w.AwaitMessage(p.ref(), "needs a person", "3 times", w.Config.ReviewLabel)
	rig.Equal(t, "follow-ups", p.causes(), "new_commits new_commits new_commits")
	rig.Equal(t, "budgets", len(rig.SQL[int](w, "SELECT DISTINCT budget_id FROM agent_runs WHERE stage <> 'fix'")), 1)

	p.Close(w.Maintainer)
	p.awaitRow("state = 'closed' AND closed_at IS NOT NULL AND merged_at IS NULL")
	rig.Equal(t, "notices after closing", len(d.Notices("pull_request_stuck")), 0)
}
