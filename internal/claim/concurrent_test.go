package claim_test

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/claim"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/github/githubtest"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

// claimant is an instance that claims, and whose items then wait.
func claimant(t *testing.T, name, databaseURL string, server *sim.Server, account *sim.User) *claim.Claims {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	cfg, log, masker := config.Default(), slog.New(slog.DiscardHandler), &secret.Masker{}
	current := func() *config.Config { return cfg }
	database, err := db.Open(t.Context(), secret.New(databaseURL), name, masker)
	check(err)
	t.Cleanup(database.Close)
	engine, err := flow.New(database, flow.Instance{ID: name, Slots: 1}, current, log)
	check(err)
	notifier := notify.New(database, engine, current, log)
	check(err)
	hub, err := github.New(github.Options{URL: server.URL, Token: secret.New(account.Token), Masker: masker})
	check(err)
	pauses := pause.New(database, engine, notifier)
	items := item.New(database, engine, notifier, pauses, current)
	items.Register(item.Stage{
		Name: "wait", Statuses: []work.Status{work.Picked}, Lane: flow.Agent,
		Run: func(r *flow.Run, _ work.Item) (work.Outcome, error) {
			return work.Outcome{}, flow.Sleep(r, "rest", "rest", time.Hour)
		},
	})
	claims := &claim.Claims{DB: database, Hub: hub, Engine: engine, Items: items, Notifier: notifier, Pauses: pauses}
	claims.Register()
	check(engine.Join(t.Context(), ""))
	var serving sync.WaitGroup
	serving.Go(func() { _ = engine.Serve(t.Context()) })
	t.Cleanup(serving.Wait)
	return claims
}

func TestFiftyConcurrentClaimsGiveOneItem(t *testing.T) {
	ctx, server, databaseURL := t.Context(), githubtest.New(t), pgtest.MigratedURL(t)
	maintainer, account, repo := server.AddUser("maintainer"), server.AddUser("factory-bot"), server.AddRepo("acme/app", sim.RepoOptions{})
	repo.Grant(maintainer, sim.Write)
	repo.Grant(account, sim.Write)
	issue := repo.OpenIssue(maintainer, "Greet", "", "factory")
	var instances []*claim.Claims
	for i := range 3 {
		instances = append(instances, claimant(t, fmt.Sprint("instance-", i), databaseURL, server, account))
	}
	database := instances[0].DB
	if _, err := database.SaveRepository(ctx, repo.ID, "acme/app", "acme/app"); err != nil {
		t.Fatal(err)
	}
	fifty := func(do func(context.Context, *claim.Claims) error) {
		t.Helper()
		var group errgroup.Group
		for i := range 50 {
			group.Go(func() error { return do(ctx, instances[i%len(instances)]) })
		}
		if err := group.Wait(); err != nil {
			t.Fatal(err)
		}
	}
	count := func(from string) (n int) {
		t.Helper()
		if err := database.Pool.QueryRow(ctx, "SELECT count(*) FROM "+from).Scan(&n); err != nil {
			t.Fatal(err)
		}
		return n
	}

	seen := []github.Entry{{Number: issue.Number, Open: true, Labels: []string{"factory"}, UpdatedAt: time.Unix(1, 0)}}
	fifty(func(ctx context.Context, c *claim.Claims) error {
		if err := c.DB.Tx(ctx, func(tx *db.Tx) error { return c.Nominate(ctx, tx, config.Default(), repo.ID, seen) }); err != nil {
			return err
		}
		return c.Start(ctx, config.Default(), work.Issue)
	})
	testkit.Eventually(t, "the claims to end", func() bool {
		return instances[0].Start(ctx, config.Default(), work.Issue) == nil && count("nominations") == 0
	})
	if items, removals := count("work_items"), len(server.Requests(sim.RouteRemoveLabel)); items != 1 || removals != 1 {
		t.Errorf("%d items and %d removals of the label, want one of each", items, removals)
	}

	// The index is the last guard, for claims that got past all the others.
	var created atomic.Int32
	fifty(func(ctx context.Context, c *claim.Claims) error {
		return c.DB.Tx(ctx, func(tx *db.Tx) error {
			_, won, err := c.Items.Create(ctx, tx, item.Trigger{Kind: work.Issue, RepoID: repo.ID, Number: 2})
			if won {
				created.Add(1)
			}
			return err
		})
	})
	if created.Load() != 1 || count("work_items WHERE number = 2") != 1 {
		t.Errorf("%d of fifty inserts won, want one", created.Load())
	}
}
