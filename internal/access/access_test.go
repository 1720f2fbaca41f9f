package access_test

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/github/githubtest"
)

func TestWritersAreFoundInACrowdWithOrWithoutTheirList(t *testing.T) {
	t.Parallel()
	server := githubtest.New(t)
	repo, account := server.AddRepo("acme/app", sim.RepoOptions{}), server.AddUser("machine")
	repo.Grant(account, sim.Write)
	var crowd []*sim.User
	for n := range 40 {
		crowd = append(crowd, server.AddUser(fmt.Sprint("user-", n)))
	}
	repo.Grant(crowd[2], sim.Admin)
	repo.Grant(crowd[20], sim.Triage)
	server.Org("acme").Grant(crowd[30], sim.Write)

	for token, requests := range map[string]int{account.Token: 10, account.NewToken(sim.TokenOptions{NoMembers: true}): 41} {
		hub, err := github.New(github.Options{URL: server.URL, Token: secret.New(token)})
		if err != nil {
			t.Fatal(err)
		}
		server.ClearRequests()
		checker := access.In(hub.Repo(repo.ID, repo.FullName()), config.Default())
		for n, user := range crowd {
			if got, err := checker.Authorised(t.Context(), github.User{ID: user.ID, Login: user.Login}); err != nil || got != (n == 2 || n == 30) {
				t.Errorf("%s is authorised: %t, %v", user.Login, got, err)
			}
		}
		if got := len(server.Requests()); got != requests {
			t.Errorf("%d requests, want %d", got, requests)
		}
	}
}
