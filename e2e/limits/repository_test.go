package limits_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestEightItemsStartAtOnceAfterACrash(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.Claude.Concurrency, w.Config.Budget.RunUSD = 8, 1
	d, issues := w.Serve(), labelMany(w, 8)
	w.AwaitCount("work_items WHERE status = 'awaiting_approval'", 8)
	d.Kill()

	// What a crash can leave: a lock in every index, and a worktree that git knows but that is gone.
	var indexes, trees int
	for _, path := range walk(filepath.Join(d.StateDir, "git")) {
		switch name := filepath.Base(path); {
		case name == "index":
			indexes++
			rig.Equal(t, "leaving a lock", os.WriteFile(path+".lock", nil, 0o600), nil)
		case name == "README.md" && trees == 0:
			trees++
			rig.Equal(t, "removing a tree", os.RemoveAll(filepath.Dir(path)), nil)
		}
	}
	if indexes == 0 || trees == 0 {
		t.Fatalf("found %d indexes and %d trees to damage", indexes, trees)
	}
	rig.SQL[int](w, "UPDATE approval_requests SET status = 'approved', decided_by = 'maintainer', decided_at = now()")

	d.Start()
	for _, issue := range issues {
		rig.Equal(t, "runs", rig.Outcomes(d.Await(issue.Number, work.PROpen)), "done done")
	}
	rig.Equal(t, "pull requests", len(w.Repo.Pulls()), 8)
	nothingWasSpoiled(w)
}

func walk(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	})
	return paths
}

// Each repository changes just after its draft's approval is posted. One daemon serves them all,
// so none of them may hold up the others.
func TestEveryRepositoryState(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.GitHub.Org("elsewhere").Grant(w.Account, github.Write)
	w.GitHub.Org("elsewhere").Grant(w.Maintainer, github.Admin)
	cases := []struct {
		name         string
		change, mend func(*github.Repo)
		reason       string // of the stop, if there is one

		repo   *github.Repo
		number int
	}{
		{name: "renamed", change: func(r *github.Repo) { r.Rename("acme/new-name") }},
		{name: "transferred", change: func(r *github.Repo) { r.Rename("elsewhere/transferred") }},
		{
			name: "archived", reason: "repository_archived",
			change: func(r *github.Repo) { r.SetArchived(true) }, mend: func(r *github.Repo) { r.SetArchived(false) },
		},
		{
			name: "emptied", reason: "repository_empty", change: (*github.Repo).Empty,
			mend: func(r *github.Repo) {
				r.Commit(w.Maintainer, "main", "Start again", github.Files{"README.md": "Anew.\n"})
			},
		},
		{
			name: "access-lost", reason: "repository_unreachable",
			change: func(r *github.Repo) { r.Revoke(w.Account) }, mend: func(r *github.Repo) { r.Grant(w.Account, github.Write) },
		},
		{
			name: "bad-settings", reason: "bad_repo_config",
			change: func(r *github.Repo) {
				r.Commit(w.Maintainer, "main", "Break the settings", github.Files{".factory.yaml": "checks: 7: x"})
			},
		},
		{name: "deleted", reason: "repository_unreachable", change: (*github.Repo).Delete},
	}
	for i, c := range cases {
		repo := w.GitHub.AddRepo("acme/"+c.name, github.RepoOptions{})
		cases[i].repo, w.Config.Repos = repo, append(w.Config.Repos, repo.FullName())
		// The rig finds an item by number alone, so each repository uses others.
		for range 2 * i {
			repo.OpenIssue(w.Maintainer, "Something else", "")
		}
		cases[i].number = repo.OpenIssue(w.Maintainer, "Greet the reader", "We should say hello.", w.Config.TriggerLabel).Number
	}
	d := w.Serve()
	for _, c := range cases {
		w.GitHub.Once(github.RouteCreateComment, github.Fault{After: func() { c.change(c.repo) }})
		d.Approve(c.number)
		testkit.Eventually(t, "the item in the "+c.name+" repository to end", func() bool {
			skipBackoff(w)
			return !d.Items(work.Issue, c.number)[0].Status.Active()
		})
		if c.reason != "" {
			it := awaitStop(d, c.number, work.NeedsHuman, c.reason)
			rig.Equal(t, "runs in the "+c.name+" repository", rig.Outcomes(it), "done")
			if c.mend == nil {
				continue
			}
			c.mend(c.repo)
			retry(d, it.ID)
		}
		d.Await(c.number, work.PROpen)
		rig.Equal(t, "pull requests in the "+c.name+" repository", len(c.repo.Pulls()), 1)
	}
	w.AwaitMessage("not being served", "acme/deleted")

	// Whoever takes the old name is not served, and the renamed repository still is.
	impostor := w.GitHub.AddRepo("acme/renamed", github.RepoOptions{}).OpenIssue(w.Maintainer, "Not ours", "", w.Config.TriggerLabel)
	cases[0].repo.OpenIssue(w.Maintainer, "After the rename", "Still served.", w.Config.TriggerLabel)
	w.AwaitCount("work_items WHERE title = 'After the rename'", 1)
	rig.Equal(t, "labels left under the old name", len(impostor.State().Labels), 1)
}
