package safety_test

import (
	"crypto/rand"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/work"
)

func TestASetupSecretThatIsAlsoANameDoesNotMaskTheName(t *testing.T) {
	t.Parallel()
	const name = "acme-corp/app"
	w := rig.New(t, rig.Options{})
	w.Repo = w.GitHub.AddRepo(name, github.RepoOptions{})
	asker := w.GitHub.AddUser("release-manager")
	w.Repo.Grant(asker, github.Write)
	w.Repo.Grant(w.Account, github.Write)
	w.Config.Repos = []string{name}
	w.Config.PerRepo = map[string]config.RepoOverrides{name: {SetupSecrets: []string{"REGISTRY_SCOPE", "REGISTRY_USER", "REGISTRY_TOKEN"}}}
	w.Env["REGISTRY_SCOPE"], w.Env["REGISTRY_USER"], w.Env["REGISTRY_TOKEN"] = "acme-corp", asker.Login, rand.Text()

	d := w.Serve()
	issue := w.Repo.OpenIssue(asker, "Publish as acme-corp", "With "+w.Env["REGISTRY_TOKEN"], w.Config.TriggerLabel)
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)
	stored := rig.SQL[string](w, "SELECT concat_ws(', ', r.name, w.author, w.actor, w.body) FROM work_items w JOIN repositories r ON r.id = w.repo_id")
	rig.Equal(t, "what is stored", stored[0], "acme-corp/app, release-manager, release-manager, With [secret]")
	w.AwaitMessage(name + "#1")

	report := d.Try("doctor").Stdout
	rig.Contains(t, "doctor's report", report, "REGISTRY_SCOPE is not masked")
	rig.Lacks(t, "doctor's report", report, "REGISTRY_TOKEN", "[secret]")
}
