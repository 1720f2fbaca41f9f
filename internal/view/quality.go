package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
)

// Quality is what came of factory's own pull requests that were merged or closed in a period that ends today.
type Quality struct {
	Days    int       `json:"days"`
	Since   time.Time `json:"since"`
	Total   Record    `json:"total"`
	ByRepo  []Record  `json:"by_repo" jsonschema:"Those with the most pull requests first, as in by_model."`
	ByModel []Record  `json:"by_model" jsonschema:"By the model that wrote the commit which opened the pull request."`
}

// Record is how a group of pull requests fared.
type Record struct {
	Name     string   `json:"name"`
	Merged   Rate     `json:"merged"`
	Unaided  Rate     `json:"merged_unaided" jsonschema:"Merged with no commit by anyone else, and no request for a change by a person."`
	Verified Rate     `json:"verified" jsonschema:"The checks passed on the commit that opened it."`
	Proven   Rate     `json:"proven" jsonschema:"That commit's tests failed without the change."`
	CostUSD  float64  `json:"cost_usd" jsonschema:"Of their issues, with reviews and fixes, merged or not."`
	PerMerge *float64 `json:"cost_per_merge_usd" jsonschema:"Null if none was merged."`
}

// Rate is a share, given by its counts.
type Rate struct {
	Count int64 `json:"count"`
	Of    int64 `json:"of" jsonschema:"The pull requests of which the fact is known."`
}

// Percent is the share for a reader. It says 0% only of none, and 100% only of all.
func (r Rate) Percent() string {
	if r.Of == 0 {
		return "–"
	}
	percent := (200*r.Count + r.Of) / (2 * r.Of)
	if 0 < r.Count && r.Count < r.Of {
		percent = min(max(percent, 1), 99)
	}
	return fmt.Sprintf("%d%%", percent)
}

func (r *Rate) add(count, of int64) { r.Count, r.Of = r.Count+count, r.Of+of }

func (r *Record) add(row db.SumPullOutcomesRow) {
	r.Merged.add(row.Merged, row.Closed)
	r.Unaided.add(row.Unaided, row.Watched)
	r.Verified.add(row.Verified, row.Judged)
	r.Proven.add(row.Proven, row.Judged)
	r.CostUSD = dollars(r.CostUSD + row.CostUSD)
	if r.Merged.Count > 0 {
		r.PerMerge = new(dollars(r.CostUSD / float64(r.Merged.Count)))
	}
}

// Quality sums the last days, today included, in the config's time zone.
func (v Reader) Quality(ctx context.Context, cfg *config.Config, days int) (Quality, error) {
	now, err := v.DB.Now(ctx)
	if err != nil {
		return Quality{}, err
	}
	since := cfg.Timezone.Midnight(now, 1-days)
	return v.Memo.quality.get(since.String(), func() (Quality, int, error) {
		rows, err := v.DB.SumPullOutcomes(ctx, since)
		quality := Quality{
			Days: days, Since: since,
			ByRepo:  recordsBy(rows, func(row db.SumPullOutcomesRow) string { return row.Repo }),
			ByModel: recordsBy(rows, func(row db.SumPullOutcomesRow) string { return row.Model }),
		}
		for _, row := range rows {
			quality.Total.add(row)
		}
		return quality, int(quality.Total.Merged.Of), err
	})
}

func recordsBy(rows []db.SumPullOutcomesRow, name func(db.SumPullOutcomesRow) string) []Record {
	records, places := []Record{}, map[string]int{}
	for _, row := range rows {
		if _, known := places[name(row)]; !known {
			places[name(row)] = len(records)
			records = append(records, Record{Name: name(row)})
		}
		records[places[name(row)]].add(row)
	}
	slices.SortFunc(records, func(a, b Record) int {
		return cmp.Or(cmp.Compare(b.Merged.Of, a.Merged.Of), cmp.Compare(a.Name, b.Name))
	})
	return records
}
