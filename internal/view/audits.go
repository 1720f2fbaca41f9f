package view

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Audit is the report of a finished audit.
type Audit struct {
	ItemID    int64           `json:"item_id"`
	Since     time.Time       `json:"since"`
	Until     time.Time       `json:"until"`
	Summary   string          `json:"summary"`
	Markdown  string          `json:"markdown"`
	Proposals []AuditProposal `json:"proposals"`
	// Unfiled says why the proposals were not put up for approval, and what to set.
	Unfiled string `json:"unfiled"`

	CostUSD       float64 `json:"cost_usd"`
	CostEstimated bool    `json:"cost_estimated"`
}

// AuditProposal is an issue that an audit proposes.
type AuditProposal struct {
	Title      string `json:"title"`
	Body       string `json:"body"`
	ApprovalID *int64 `json:"approval_id"` // null if it was not put up for approval
	Status     string `json:"status"`      // that approval's
}

// Audits is a page of reports.
type Audits struct {
	Audits []Audit `json:"audits"`
	Next   string  `json:"next"`
}

// Audits lists the reports.
func (v Reader) Audits(ctx context.Context, page Page) (Audits, error) {
	rows, err := v.DB.ListAuditReports(ctx, page.before(), page.size())
	var list Audits
	list.Audits, list.Next = paged(page, rows, func(row db.ListAuditReportsRow) Audit {
		audit, decodeErr := auditOf(row)
		err = errors.Join(err, decodeErr)
		return audit
	}, func(audit Audit) int64 { return audit.ItemID })
	return list, err
}

// Audit reads the report of one item.
func (v Reader) Audit(ctx context.Context, itemID int64) (Audit, error) {
	rows, err := v.DB.ListAuditReports(ctx, itemID+1, 1)
	if err != nil {
		return Audit{}, err
	}
	if len(rows) == 0 || rows[0].AuditReport.ItemID != itemID {
		return Audit{}, pgx.ErrNoRows
	}
	return auditOf(rows[0])
}

func auditOf(row db.ListAuditReportsRow) (Audit, error) {
	report := row.AuditReport
	var suggestions []work.Suggestion
	err := json.Unmarshal(report.Proposals, &suggestions)
	proposals := all(suggestions, func(s work.Suggestion) AuditProposal { return AuditProposal{Title: s.Title, Body: s.Body} })
	// The requests were made in the order of the proposals.
	for i := range min(len(proposals), len(row.Approvals)) {
		proposals[i].ApprovalID, proposals[i].Status = &row.Approvals[i], row.ApprovalStatuses[i]
	}
	return Audit{
		ItemID: report.ItemID, Since: report.Since, Until: report.Until, Summary: report.Summary, Markdown: report.Markdown,
		Proposals: proposals, Unfiled: report.Unfiled, CostUSD: dollars(row.CostUSD), CostEstimated: row.Estimated,
	}, err
}
