package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/db/embedded"
	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/pipeline"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// PreviewRequest says what to preview.
type PreviewRequest struct {
	Repo     string // owner/name, as the config spells it
	Number   int
	Workflow string // for an issue; empty is the default
	// Progress is given each line of the transcript as it appears.
	Progress func(view.Entry)
}

// Previewed is the result of a preview.
type Previewed struct {
	Kind          work.Kind `json:"kind"` // issue or pr_review
	URL           string    `json:"url"`
	Markdown      string    `json:"markdown"`
	CostUSD       float64   `json:"cost_usd"`
	CostEstimated bool      `json:"cost_estimated"`
}

// Preview drafts an issue's requirements or reviews a pull request, and posts
// nothing. It runs the core of a daemon on a throw-away state directory and
// database, with no listener, schedule or news. The cost is set even with an error.
func Preview(ctx context.Context, opts Options, request PreviewRequest) (Previewed, error) {
	dir, err := os.MkdirTemp("", "factory-preview-")
	if err != nil {
		return Previewed{}, fmt.Errorf("make a directory for the preview: %w; set TMPDIR", err)
	}
	d := newDaemon(opts)
	d.onClose(func() { _ = dirs.Remove(dir) })
	defer d.Close()

	secrets := *opts.Secrets
	secrets.DiscordWebhookURL, secrets.SlackWebhookURL, secrets.EventsURL = secret.Value{}, secret.Value{}, secret.Value{}
	secrets.Files = append(slices.Clone(secrets.Files), string(opts.StateDir)) // the real one stays out of the sandbox's reach
	d.Secrets, d.StateDir = &secrets, StateDir(dir)
	if err := inOrder(ctx, d.chooseModels, d.takeStateDir, d.useScratchDatabase, d.openOutside, d.buildCore, d.buildStages); err != nil {
		return Previewed{}, err
	}
	return d.preview(ctx, request)
}

func (d *Daemon) useScratchDatabase(ctx context.Context) error {
	server, err := embedded.StartScratch(ctx, d.StateDir.path(postgresDir), d.Log)
	if err != nil {
		return err
	}
	d.onClose(func() { _ = server.Stop() })
	d.Secrets.DatabaseURL = server.URL()
	return nil
}

func (d *Daemon) preview(ctx context.Context, request PreviewRequest) (Previewed, error) {
	kept := make(chan string, 1)
	d.stages.RegisterPreview(func(markdown string) {
		select {
		case kept <- markdown:
		default: // a replay
		}
	})
	it, err := d.createPreviewItem(ctx, request)
	if err != nil {
		return Previewed{}, err
	}
	followErr := d.workOn(ctx, it.ID, request.Progress)
	ended, err := view.Reader{DB: d.db}.Item(context.WithoutCancel(ctx), it.ID)
	result := Previewed{Kind: it.Kind, URL: it.URL, CostUSD: ended.CostUSD, CostEstimated: ended.CostEstimated}
	switch {
	case ctx.Err() != nil:
		return result, errors.New("the preview was interrupted")
	case followErr != nil || err != nil:
		return result, errors.Join(followErr, err)
	case ended.Reason != pipeline.Previewed:
		return result, fmt.Errorf("the preview of %s stopped: %s", it.Ref(), ended.ReasonMessage)
	}
	result.Markdown = <-kept
	return result, nil
}

func (d *Daemon) createPreviewItem(ctx context.Context, request PreviewRequest) (it work.Item, err error) {
	repo, err := d.hub.Lookup(ctx, request.Repo)
	var issue github.Issue
	if err == nil {
		issue, err = d.hub.Repo(repo.ID, repo.FullName).Issue(ctx, request.Number)
	}
	switch {
	case errors.Is(err, github.ErrNotFound):
		return it, fmt.Errorf("%s#%d does not exist, or the GitHub token cannot see it", request.Repo, request.Number)
	case err != nil:
		return it, fmt.Errorf("read %s#%d: %w", request.Repo, request.Number, err)
	case !issue.Open:
		return it, fmt.Errorf("%s#%d is closed; preview one that is open", request.Repo, request.Number)
	}
	trigger := item.Trigger{
		Kind: work.Issue, RepoID: repo.ID, Number: issue.Number, URL: issue.URL, Workflow: request.Workflow, At: time.Now(),
		Snapshot: issue.Snapshot(),
	}
	if issue.Pull && request.Workflow != "" {
		return it, fmt.Errorf("%s#%d is a pull request, and workflows are for issues; leave out --workflow", request.Repo, request.Number)
	}
	if issue.Pull {
		trigger.Kind = work.PRReview
	}
	err = d.db.Tx(ctx, func(tx *db.Tx) error {
		if _, err := tx.SaveRepository(ctx, repo.ID, repo.FullName, request.Repo); err != nil {
			return err
		}
		it, _, err = d.items.Create(ctx, tx, trigger)
		return err
	})
	return it, err
}

// workOn runs the engine until the item has ended or ctx does. Its agents are gone when it returns.
func (d *Daemon) workOn(ctx context.Context, itemID int64, progress func(view.Entry)) error {
	if err := d.engine.Join(ctx, ""); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	var engine sync.WaitGroup
	defer engine.Wait()
	defer stop(nil)
	engine.Go(func() { stop(d.engine.Serve(ctx)) })

	for after := int64(0); ; {
		transcript, err := view.Reader{DB: d.db}.Transcript(ctx, itemID, after)
		if err != nil {
			return errors.Join(context.Cause(ctx), err)
		}
		for _, entry := range transcript.Entries {
			progress(entry)
			after = entry.ID
		}
		if !transcript.Active && len(transcript.Entries) < view.MaxLimit {
			return nil
		}
		time.Sleep(time.Second / 10)
	}
}
