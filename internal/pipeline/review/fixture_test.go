package review

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/github/githubtest"
	"github.com/atelier-works/factory/internal/work"
)

// Each case of the property test costs a commit and a fetch. -rapid.checks=N asks for more.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.checks", "20"); err != nil {
		panic(err)
	}
	m.Run()
}

// world is a repository on a simulated GitHub, and a mirror of it.
type world struct {
	tb     testing.TB
	user   *sim.User
	repo   *sim.Repo
	client *github.Client
	store  *gitwt.Store
}

func newWorld(tb testing.TB, files sim.Files) *world {
	tb.Helper()
	server := githubtest.New(tb)
	w := &world{tb: tb, user: server.AddUser("maintainer"), store: must(gitwt.NewStore(tb.TempDir()))}
	server.Org("acme").Grant(w.user, sim.Write)
	w.repo = server.AddRepo("acme/app", sim.RepoOptions{Files: files})
	hub := must(github.New(github.Options{URL: server.URL, Token: secret.New(w.user.Token)}))
	w.client = hub.Repo(w.repo.ID, w.repo.FullName())
	return w
}

func (w *world) commit(branch string, files sim.Files) string {
	return w.repo.Commit(w.user, branch, "Change some files", files)
}

func (w *world) mirror() *gitwt.Mirror {
	return must(w.store.Fetch(w.tb.Context(), gitwt.Remote{RepoID: w.repo.ID, URL: w.repo.CloneURL(), Token: secret.New(w.user.Token)}))
}

func (w *world) load(scope Scope) *Change { return must(Load(w.tb.Context(), w.mirror(), scope)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func numbered(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "\tresult = append(result, compute(input, %d))\n", i+1)
	}
	return text.String()
}

// added is the diff of a new file.
func added(path, content string) gitwt.FileDiff {
	hunk := gitwt.Hunk{NewStart: 1}
	for line := range strings.Lines(content) {
		hunk.NewLines++
		hunk.Body = append(hunk.Body, "+"+line)
	}
	return gitwt.FileDiff{Path: path, OldPath: path, Status: gitwt.Added, Added: hunk.NewLines, Hunks: []gitwt.Hunk{hunk}}
}

func changeOf(files ...gitwt.FileDiff) *Change { return &Change{whole: files, fresh: files} }

func layOut(head string, placed []Placed, inline bool) github.NewReview {
	review := post.Review{Head: head, Summary: "A summary."}
	for _, finding := range placed {
		review.Findings = append(review.Findings, post.Finding{Finding: finding.Finding, Anchored: finding.Anchored})
	}
	return post.New(nil, &secret.Masker{}).NewReview(work.Item{ID: 7}, review, inline)
}
