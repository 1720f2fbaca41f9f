package view

import (
	"context"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
)

// The lengths of the period that costs are summed over, in days.
const (
	DefaultCostDays = 30
	MaxCostDays     = 3660
)

// Costs is what the agent has cost in a period that ends today. It includes the
// runs of items that cleanup has deleted.
type Costs struct {
	Days      int           `json:"days"`
	Since     time.Time     `json:"since"`
	Timezone  string        `json:"timezone" jsonschema:"Where the days begin and end."`
	TotalUSD  float64       `json:"total_usd"`
	TodayUSD  float64       `json:"today_usd"`
	Estimated bool          `json:"cost_estimated" jsonschema:"Some of it was paid from a subscription, so the dollars are estimates."`
	Budget    config.Budget `json:"budget"`

	ByDay   []Cost `json:"by_day" jsonschema:"Newest first, without the days on which nothing ran."`
	ByRepo  []Cost `json:"by_repo" jsonschema:"Dearest first, like the two below. Audits are under the empty name."`
	ByStage []Cost `json:"by_stage"`
	ByModel []Cost `json:"by_model"`
}

// Cost is the sum for one day, repository, stage or model.
type Cost struct {
	Name             string  `json:"name"`
	CostUSD          float64 `json:"cost_usd"`
	Estimated        bool    `json:"cost_estimated"`
	Runs             int64   `json:"runs"`
	InputTokens      int64   `json:"input_tokens"`
	OutputTokens     int64   `json:"output_tokens"`
	CacheReadTokens  int64   `json:"cache_read_tokens"`
	CacheWriteTokens int64   `json:"cache_write_tokens"`
}

// Costs sums the last days, today included, in the config's time zone.
func (v Reader) Costs(ctx context.Context, cfg *config.Config, days int) (Costs, error) {
	now, err := v.DB.Now(ctx)
	if err != nil {
		return Costs{}, err
	}
	now = now.In(cfg.Location())
	costs := Costs{
		Days: days, Since: cfg.Timezone.Midnight(now, 1-days),
		Timezone: cfg.Timezone.String(), Budget: cfg.Budget,
		ByDay: []Cost{}, ByRepo: []Cost{}, ByStage: []Cost{}, ByModel: []Cost{},
	}
	rows, err := v.Memo.costs.get(fmt.Sprint(costs.Since, days), func() (rows []db.ListCostsRow, runs int, err error) {
		rows, err = v.DB.CostsOfDays(ctx, cfg.Timezone, now, days)
		for _, row := range rows {
			if row.Dimension == "day" {
				runs += int(row.Runs)
			}
		}
		return rows, runs, err
	})
	lists := map[string]*[]Cost{"day": &costs.ByDay, "repo": &costs.ByRepo, "stage": &costs.ByStage, "model": &costs.ByModel}
	for _, row := range rows {
		list := lists[row.Dimension]
		*list = append(*list, Cost{
			Name: row.Name, CostUSD: dollars(row.CostUSD), Estimated: row.Estimated, Runs: row.Runs,
			InputTokens: row.InputTokens, OutputTokens: row.OutputTokens,
			CacheReadTokens: row.CacheReadTokens, CacheWriteTokens: row.CacheWriteTokens,
		})
	}
	for _, day := range costs.ByDay {
		costs.TotalUSD, costs.Estimated = dollars(costs.TotalUSD+day.CostUSD), costs.Estimated || day.Estimated
		if day.Name == now.Format(time.DateOnly) {
			costs.TodayUSD = day.CostUSD
		}
	}
	return costs, err
}
