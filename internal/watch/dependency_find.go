package watch

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/access"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/pause"
)

const (
	// searchesPerTick spreads the requests when there are many repositories.
	searchesPerTick = 2
	// searchAgainIn bounds how long a pull request goes unnoticed that no listing of changes showed.
	searchAgainIn = 24 * time.Hour
	searchRetryIn = 10 * time.Minute
)

// searches says when this instance next lists each repository's open pull requests.
type searches struct {
	sync.Mutex
	setting string // as it was when they were made
	next    map[int64]time.Time
}

// ObserveDependencies tracks the open pull requests that a listing shows to be a listed bot's.
func (w *Watcher) ObserveDependencies(ctx context.Context, tx *db.Tx, repoID int64, entries []github.Entry) error {
	cfg := w.Config()
	for _, entry := range entries {
		if !entry.Pull || !entry.Open || !access.UpdatesDependencies(cfg, entry.Author) {
			continue
		}
		if err := tx.TrackDependencyUpdate(ctx, db.TrackDependencyUpdateParams{RepoID: repoID, Number: entry.Number, Bot: entry.Author.Login}); err != nil {
			return err
		}
	}
	return nil
}

// followDependencies makes due the updates that a change of the setting has added or dropped, and the one whose turn it is.
func (w *Watcher) followDependencies(r *flow.Run) error {
	ctx := r.Context()
	if err := w.searchDue(r); err != nil {
		return err
	}
	bots, err := w.DB.BotsWithOpenPulls(ctx)
	if err != nil || len(bots) == 0 {
		return err
	}
	for _, bot := range bots {
		if access.UpdatesDependencies(r.Config, github.User{Login: bot, Bot: true}) {
			continue
		}
		if err := w.DB.LookAtPullsOfBot(ctx, bot); err != nil {
			return err
		}
	}
	now, err := w.DB.Now(ctx)
	if err != nil {
		return err
	}
	l, err := readLoad(ctx, w.DB.Queries, r.Config, now)
	if err != nil || !l.hasRoom(r.Config) {
		return err
	}
	return w.DB.CallNextDependencyUpdate(ctx, l.heldRepos())
}

// searchDue finds the updates that were open before the setting covered them.
func (w *Watcher) searchDue(r *flow.Run) error {
	ctx, s := r.Context(), &w.searches
	s.Lock()
	defer s.Unlock()
	if setting := fmt.Sprint(r.Config.DependencyUpdates); s.setting != setting {
		s.setting, s.next = setting, map[int64]time.Time{}
	}
	if !r.Config.DependencyUpdates.Enabled {
		return nil
	}
	repos, err := w.DB.RepositoriesToSearch(ctx)
	if err != nil {
		return err
	}
	now, err := w.DB.Now(ctx)
	if err != nil {
		return err
	}
	left := searchesPerTick
	for _, repo := range repos {
		if left == 0 || now.Before(s.next[repo.ID]) {
			continue
		}
		left--
		s.next[repo.ID] = now.Add(searchRetryIn)
		if err := w.search(r, repo.ID, repo.Name); err == nil {
			s.next[repo.ID] = now.Add(searchAgainIn)
		} else if !flow.IsWait(err) { // it must not hold up the other pull requests
			r.Log.Warn("A repository could not be searched for dependency updates", "repo", repo.Name, "error", err)
		}
	}
	return nil
}

func (w *Watcher) search(r *flow.Run, repoID int64, name string) error {
	ctx := r.Context()
	if err := w.Pauses.Check(ctx, repoID, pause.GitHub); err != nil {
		return err
	}
	pulls, err := w.Hub.Repo(repoID, name).OpenPulls(ctx)
	if err != nil {
		return err
	}
	for _, pull := range pulls {
		if !access.IsDependencyUpdate(r.Config, pull) {
			continue
		}
		found := db.TrackDependencyUpdateParams{RepoID: repoID, Number: pull.Number, Bot: pull.Author.Login, Certain: true}
		if err := w.DB.TrackDependencyUpdate(ctx, found); err != nil {
			return err
		}
	}
	return nil
}
