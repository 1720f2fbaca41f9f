package pipeline

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/internal/flow/flowtest"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/github/githubtest"
	"github.com/atelier-works/factory/internal/work"
)

func TestAnOutsidersEditHidesNoCircle(t *testing.T) {
	t.Parallel()
	i, server := flowtest.New(t), githubtest.New(t)
	maintainer, outsider, repo := server.AddUser("maintainer"), server.AddUser("outsider"), server.AddRepo("acme/app", sim.RepoOptions{})
	repo.Grant(maintainer, sim.Write)
	hub, err := github.New(github.Options{URL: server.URL, Token: secret.New(maintainer.Token)})
	i.Check(err)
	i.Exec(fmt.Sprintf("INSERT INTO repositories (id, name) VALUES (%d, 'acme/app')", repo.ID))

	for editor, want := range map[*sim.User]int{outsider: 3, maintainer: 0} {
		hen := repo.OpenIssue(maintainer, "Hen", "")
		labelled := fmt.Sprintf("Blocked by #%d", hen.Number)
		egg := repo.OpenIssue(editor, "Egg", labelled)
		i.Exec(fmt.Sprintf(`INSERT INTO work_items (kind, repo_id, number, cycle, status, title, body, author, url, actor, triggered_at)
			VALUES ('issue', %d, %d, 1, 'picked', 'Egg', '%s', '', '', '', 'epoch')`, repo.ID, egg.Number, labelled))
		egg.Edit(editor, "Nothing is in the way.")

		search := blockerSearch{Stages: &Stages{DB: i.DB, Hub: hub}, cfg: i.Config, home: "acme/app", repos: map[string]*github.Client{}}
		found, err := search.blockage(t.Context(), github.Related{
			IssueRef: work.IssueRef{Repo: "acme/app", Number: hen.Number}, Body: fmt.Sprintf("Blocked by #%d", egg.Number),
		})
		if err != nil || len(found.Open) != 1 || len(found.Circle) != want {
			t.Errorf("after an edit by the %s: %+v, %v", editor.Login, found, err)
		}
	}
}
