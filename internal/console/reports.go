package console

import (
	"net/http"
	"slices"

	"github.com/atelier-works/factory/internal/view"
)

type reportsPage struct {
	view.Costs
	view.Results
	Quality    view.Quality
	Periods    []int
	Chart      chart
	Breakdowns []breakdown
	Audits     []view.Audit
}

// ApprovalRate is the share of decided drafts that were approved.
func (p reportsPage) ApprovalRate() view.Rate {
	return view.Rate{Count: int64(p.Approved), Of: int64(p.Decided)}
}

// PerMerge spreads all spending over the merges, since work that led nowhere is part of their price.
func (p reportsPage) PerMerge() float64 { return p.TotalUSD / float64(p.Merges()) }

// Merges also counts those whose items cleanup has deleted, as the spending does.
func (p reportsPage) Merges() int64 { return p.Quality.Total.Merged.Count }

func (c *Console) reports(v *visit) (err error) {
	ctx, page := v.Context(), reportsPage{Periods: []int{7, 30, 90}}
	days := int(number(v.Form.Get("days")))
	if !slices.Contains(page.Periods, days) {
		days = view.DefaultCostDays
	}
	if page.Costs, err = c.View.Costs(ctx, c.Config(), days); err != nil {
		return err
	}
	if page.Results, err = c.View.Results(ctx, page.Since); err != nil {
		return err
	}
	if page.Quality, err = c.View.Quality(ctx, c.Config(), days); err != nil {
		return err
	}
	audits, err := c.View.Audits(ctx, view.Page{Limit: 12})
	if err != nil {
		return err
	}
	page.Audits, page.Chart = audits.Audits, chartOf(page.Costs)
	page.Breakdowns = []breakdown{
		breakdownOf("By repository", page.ByRepo), breakdownOf("By stage", page.ByStage), breakdownOf("By model", page.ByModel),
	}
	return show(c, v, "reports", "Reports", page)
}

func (c *Console) auditPage(v *visit) error {
	audit, err := c.View.Audit(v.Context(), v.id())
	if err != nil {
		return err
	}
	return show(c, v, "audit", "Audit", audit)
}

func (c *Console) startAudit(v *visit) (string, error) {
	start, err := c.Stages.StartAudit(v.Context(), v.viewer.Name)
	if err != nil {
		return "", err
	}
	if start.ItemID == nil {
		return "", &problem{http.StatusOK, start.Message}
	}
	return itemPath(*start.ItemID), nil
}
