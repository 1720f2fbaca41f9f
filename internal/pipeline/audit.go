package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
	"github.com/atelier-works/factory/internal/workspace"
)

const maxProposals = 5

// AuditStart is the answer to a call for an audit.
type AuditStart struct {
	Started bool   `json:"started"`
	ItemID  *int64 `json:"item_id"` // the audit at work, new or not; null when there is nothing to audit
	Message string `json:"message"`
}

// StartAudit begins an audit, unless one is at work or nothing has happened since the last.
func (s *Stages) StartAudit(ctx context.Context, actor string) (start AuditStart, err error) {
	cfg := s.Config()
	err = s.DB.Tx(ctx, func(tx *db.Tx) error {
		period, err := tx.AuditPeriod(ctx, cfg.Retention.Items.Std())
		if err != nil {
			return err
		}
		if anything, err := tx.AnythingToAudit(ctx, period.Since); err != nil || !anything {
			start = AuditStart{Message: "Nothing has happened since " + day(period.Since, cfg) + ", so there is nothing to audit."}
			return err
		}
		_, created, err := s.Items.Create(ctx, tx, item.Trigger{
			Kind: work.Audit, Actor: actor, At: period.Until, Message: "Reading the records since " + day(period.Since, cfg) + ".",
			Snapshot: work.Snapshot{Title: "Audit of " + day(period.Until, cfg)},
		})
		if err != nil {
			return err
		}
		id, err := tx.ActiveAudit(ctx)
		start = AuditStart{Started: created, ItemID: &id, Message: fmt.Sprintf("Audit %d is at work.", id)}
		return err
	})
	return start, err
}

// audit turns the records into a report, and its proposals into requests.
func (s *Stages) audit(r *flow.Run, it work.Item) (work.Outcome, error) {
	home, err := flow.Step(r, "repository", s.chooseHome(r.Config))
	if err != nil {
		return work.Outcome{}, err
	}
	records, err := flow.Step(r, "records", s.readRecords(r.Config))
	if err != nil {
		return work.Outcome{}, err
	}
	records.Input.Repo = prompt.Text(home.Repo.Name)
	report, err := flow.StepAndSave(r, "report", s.writeReport(r, it, records.Input), s.publishReport(it, records.Period, home), flow.Unhurried)
	return work.Outcome{To: work.Audited, Message: report.Summary}, err
}

// proposalHome is the repository in which proposals are filed, or why there is none.
type proposalHome struct {
	Repo    work.Repo `json:"repo"`
	Lacking string    `json:"lacking"`
}

func (s *Stages) chooseHome(cfg *config.Config) func(context.Context) (proposalHome, error) {
	return func(ctx context.Context) (proposalHome, error) {
		name := cfg.Audit.Repo
		if name == "" {
			only, err := s.DB.OnlyServedRepository(ctx)
			if db.Missing(err) {
				return proposalHome{Lacking: "Set `audit.repo` to have proposals filed as issues once they are approved."}, nil
			}
			return proposalHome{Repo: only.Work()}, err
		}
		served, err := s.DB.ServedRepositoryByName(ctx, name)
		if !db.Missing(err) {
			return proposalHome{Repo: served.Work()}, err
		}
		found, err := s.Hub.Lookup(ctx, name)
		if github.Denied(err) || errors.Is(err, github.ErrNoToken) || err == nil && (found.Archived || !found.HasIssues) {
			return proposalHome{Lacking: "factory cannot file issues in " + name + ". Give it access, or correct `audit.repo`."}, nil
		}
		if err != nil {
			return proposalHome{}, err
		}
		saved, err := s.DB.SaveRepository(ctx, found.ID, found.FullName, "")
		return proposalHome{Repo: saved.Work()}, err
	}
}

func (s *Stages) writeReport(r *flow.Run, it work.Item, input prompt.Audit) func(context.Context) (work.Report, error) {
	return func(ctx context.Context) (report work.Report, err error) {
		text, err := input.Render()
		if err != nil {
			return report, err
		}
		space, err := s.Spaces.Enter(ctx, workspace.Plan{Item: it})
		if err != nil {
			return report, err
		}
		defer space.Leave()
		report, err = agent.Ask[work.Report](ctx, r, s.Agent, agent.Task{
			Item: it, Stage: "audit", Name: "audit", Priority: auditPriority,
			Tuning: s.Agent.Tuning(r, "audit", config.RepoSettings{}, workflow.Step{}), Access: harness.ReadOnly, Prompt: text,
			Prepare: func(context.Context) (agent.Place, error) { return space.EmptyPlace() },
		})
		titled := slices.DeleteFunc(report.Proposals, func(p work.Suggestion) bool { return strings.TrimSpace(p.Title) == "" })
		report.Proposals = titled[:min(len(titled), maxProposals)]
		return report, err
	}
}

// publishReport stores the report, sends its summary and asks about each proposal.
func (s *Stages) publishReport(it work.Item, period db.AuditPeriodRow, home proposalHome) func(context.Context, *db.Tx, work.Report) error {
	return func(ctx context.Context, tx *db.Tx, report work.Report) error {
		proposals, err := json.Marshal(report.Proposals)
		if err != nil {
			return err
		}
		row := db.SaveAuditReportParams{
			ItemID: it.ID, Since: period.Since, Until: period.Until, Summary: report.Summary, Markdown: report.Markdown, Proposals: proposals,
		}
		if len(report.Proposals) > 0 {
			row.Unfiled = home.Lacking
		}
		if err := tx.SaveAuditReport(ctx, row); err != nil {
			return err
		}
		err = s.Notifier.Send(ctx, tx, notify.Message{
			Event: notify.Audited, Title: it.Snapshot.Title, Text: report.Summary, ItemID: it.ID,
			Next: strings.TrimSpace(fmt.Sprintf("Read it with `factory audit %d`. %s", it.ID, row.Unfiled)),
		})
		if err != nil || home.Lacking != "" {
			return err
		}
		for i, suggestion := range report.Proposals {
			request, err := work.Proposal{Repo: home.Repo, Title: suggestion.Title, Body: suggestion.Body}.Request(fmt.Sprintf("proposal-%d", i+1))
			if err != nil {
				return err
			}
			if err := s.Items.Ask(ctx, tx, it, request); err != nil {
				return err
			}
		}
		return nil
	}
}
