package safety_test

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"os/exec"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db/embedded"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

func perRepo(services []string) map[string]config.RepoOverrides {
	return map[string]config.RepoOverrides{rig.RepoName: {Services: services, SetupSecrets: []string{"REGISTRY_TOKEN"}}}
}

// Every way in carries every secret: the issue, the model's words, a command's output and a person's note.
func TestNoSecretIsKeptOrSent(t *testing.T) {
	t.Parallel()
	var (
		mu        sync.Mutex
		spilled   string
		arguments string
	)
	sample := func() string {
		mu.Lock()
		defer mu.Unlock()
		arguments += commandLines()
		return spilled
	}
	w := rig.New(t, rig.Options{
		Repo: github.RepoOptions{Files: github.Files{
			".factory.yaml": "setup: ['echo \"$REGISTRY_TOKEN\"; printf %s \"$REGISTRY_TOKEN\" | base64']\n",
		}},
		Script: func(c model.Conversation) []model.Step {
			all := sample()
			switch {
			case c.Stage == model.Requirements:
				return []model.Step{model.Read("README.md").Saying(all), rig.Drafts(all)}
			case strings.Contains(c.Prompt, "refused at inspection"):
				return []model.Step{model.Bash("echo hello > greeting.txt"), rig.Implements("done", all)}
			}
			return []model.Step{model.Write("greeting.txt", all), rig.Implements("done", all)}
		},
	})
	w.Env["REGISTRY_TOKEN"], w.Env["FACTORY_WEBHOOK_SECRET"] = "registry/+&"+rand.Text(), "hook-"+rand.Text()
	w.Env["FACTORY_LOG_LEVEL"], w.Config.PerRepo = "debug", perRepo(nil)
	d := w.Serve()
	var forms []string
	for _, value := range []string{
		w.Account.Token, w.Env["ANTHROPIC_API_KEY"], w.Env["REGISTRY_TOKEN"], w.Env["FACTORY_WEBHOOK_SECRET"],
		path.Base(w.Discord.URL), d.API.Token.Reveal(),
	} {
		forms = append(forms, value, url.QueryEscape(value), base64.RawStdEncoding.EncodeToString([]byte(value)))
	}
	mu.Lock()
	spilled = strings.Join(forms, " ")
	mu.Unlock()
	w.GitHub.Intercept(func(request github.Request) *github.Fault {
		if strings.HasPrefix(request.Route, "git ") { // while git runs
			sample()
		}
		return nil
	})

	issue := w.Label("Greet", sample())
	ref := w.Ref(issue.Number)
	request := d.Await(issue.Number, work.AwaitingApproval).Approvals[0]
	approve(d, request.ID, sample())
	d.Await(issue.Number, work.PROpen)
	w.AwaitMessage(ref, "has a pull request")
	shown := d.Run("show", ref) + d.Run("logs", ref, "--json") + d.Run("diff", ref)
	d.Stop()

	dump := exec.Command(rig.Must(embedded.Find(0)).Path("pg_dump"), "--dbname", w.Env["FACTORY_DATABASE_URL"])
	pull := w.Repo.Pulls()[0].State()
	pushed, _ := w.Repo.File(pull.Head, "greeting.txt")
	places := map[string]string{
		"the database": string(rig.Must(dump.Output())), "the log": d.Log(), "the commands' output": shown, "a process's arguments": arguments,
		"Discord": strings.Join(w.Messages(), "\n"), "the pushed commits": fmt.Sprint(pushed, w.Repo.Log(pull.Head)),
	}
	for _, write := range w.GitHub.Writes() {
		places["a post"] += write.Path + write.Body
	}
	for _, conversation := range w.Model.Conversations() {
		places["a prompt"] += conversation.Prompt
	}
	for place, text := range places {
		for _, form := range forms {
			if strings.Contains(text, form) || strings.Contains(text, hex.EncodeToString([]byte(form))) { // bytea is dumped in hex
				t.Errorf("%s holds the secret %q", place, form)
			}
		}
	}
	for _, place := range []string{"the database", "the log", "Discord", "a post", "a prompt"} {
		rig.Contains(t, place, places[place], "[secret]")
	}
	rig.Contains(t, "the arguments", arguments, "--json-schema", "fetch", "push")
}
