// Package command turns a comment that is addressed to factory, such as
// `/factory fix`, into an action.
//
// A listing or a webhook only makes a conversation due, and a flow then reads it.
// Each command commits together with its row in `commands` and with the flow that
// answers it, so it is obeyed once however often its comment is read.
package command

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/work"
)

const (
	readFlow   = "comments"
	answerFlow = "command-answer"
	queueFlow  = "command-queue"
	// release1Flow is how release 1 read decisions. The migration has made its conversations due.
	release1Flow = "approval-commands"
)

// A flood of changes to issues that factory has never worked on is read at this pace.
const (
	unknownIssuesPerSecond = 1
	unknownIssuesBurst     = 40
)

// Commands is what obeying works with.
type Commands struct {
	DB        *db.DB
	Hub       *github.Hub
	Engine    *flow.Engine
	Items     *item.Items
	Approvals *approval.Approvals
	Poster    *post.Poster
	Notifier  *notify.Notifier
	Pauses    *pause.Pauses

	unknownIssues *rate.Limiter
}

// Register adds the flows.
func (c *Commands) Register() {
	c.unknownIssues = rate.NewLimiter(unknownIssuesPerSecond, unknownIssuesBurst)
	c.Engine.Register(flow.Definition{Name: readFlow, Lane: flow.Control, Priority: 2, Transient: true, Run: c.read, Failed: c.readFailed})
	c.Engine.Register(flow.Definition{Name: answerFlow, Lane: flow.Control, Transient: true, Run: c.answer})
	c.Engine.Register(flow.Definition{Name: queueFlow, Lane: flow.Control, Priority: 2, Transient: true, Run: c.queue})
	c.Engine.Register(flow.Definition{
		Name: release1Flow, Lane: flow.Control, Transient: true, Run: func(*flow.Run) (flow.Ending, error) { return nil, nil },
	})
}

// Observe makes due the conversations that a listing shows to have changed.
func (c *Commands) Observe(ctx context.Context, tx *db.Tx, repoID int64, entries []github.Entry) error {
	seen := db.NudgeConversationsParams{RepoID: repoID, MaxAge: work.CommandLife}
	for _, entry := range entries {
		if entry.Pull || !entry.Uncommented {
			seen.Numbers, seen.Pulls, seen.Times = append(seen.Numbers, entry.Number), append(seen.Pulls, entry.Pull), append(seen.Times, entry.UpdatedAt)
		}
	}
	if len(seen.Numbers) == 0 {
		return nil
	}
	return tx.NudgeConversations(ctx, seen)
}

// Start starts a reading of each conversation that is due. Issues that factory has never worked on
// wait while the quota is low.
func (c *Commands) Start(ctx context.Context) error {
	due, err := c.DB.DueConversations(ctx)
	if err != nil {
		return err
	}
	for _, row := range due {
		owner, _, _ := strings.Cut(row.RepoName, "/")
		if !row.WorkedOn && (c.Hub.Backoff(owner, github.REST) > 0 || !c.unknownIssues.Allow()) {
			continue
		}
		on := ref{RepoID: row.RepoID, Number: row.Number}
		err := c.DB.Tx(ctx, func(tx *db.Tx) error {
			_, err := flow.StartWith(ctx, c.Engine, tx, flow.RunSpec{Flow: readFlow, Key: on.key(readFlow), Party: on.RepoID}, on)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ref names an issue or a pull request.
type ref struct {
	RepoID int64 `json:"repo_id"`
	Number int   `json:"number"`
}

// key names a run. The query DueConversations spells that of a reading too.
func (on ref) key(what string) string { return fmt.Sprintf("%s-%d-%d", what, on.RepoID, on.Number) }

// conversation is one run on an issue or a pull request.
type conversation struct {
	*Commands
	ref
	r      *flow.Run
	repo   work.Repo
	client *github.Client
}

func (c *Commands) open(r *flow.Run, on ref) (conversation, error) {
	repo, err := c.DB.Repo(r.Context(), on.RepoID)
	if err != nil {
		return conversation{}, err
	}
	talk := conversation{Commands: c, ref: on, r: r, repo: repo, client: c.Hub.Of(repo)}
	return talk, c.Pauses.Check(r.Context(), on.RepoID, pause.GitHub)
}

// waitBriefly has a run try again, once something that takes moments is over.
func waitBriefly(reason string) error { return &flow.Wait{For: time.Second, Reason: reason} }
