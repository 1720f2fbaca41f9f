package claude

import (
	"strings"

	"github.com/atelier-works/factory/internal/harness"
)

// price is in dollars for a million tokens.
type price struct{ input, output, cacheRead float64 }

// priceOf follows the list prices of the pinned Claude Code. A model of an
// unknown family is priced like the dearest, so that a budget errs on the safe side.
func priceOf(model string) price {
	switch has := func(part string) bool { return strings.Contains(model, part) }; {
	case has("haiku-4"):
		return price{1, 5, 0.1}
	case has("haiku"):
		return price{0.1, 0.5, 0.01}
	case has("sonnet-4"):
		return price{3, 15, 0.3}
	case has("sonnet"):
		return price{2, 10, 0.1}
	case has("opus-4"):
		return price{5, 25, 0.5}
	case has("opus"):
		return price{4, 20, 0.2}
	default:
		return price{8, 40, 0.2}
	}
}

// USD estimates what the tokens cost with a model.
func USD(t harness.Tokens, model string) float64 {
	const perSearch = 0.01
	p := priceOf(model)
	input := float64(t.Input) + 1.25*float64(t.CacheWrite) + 0.75*float64(t.CacheWriteHour)
	millionths := input*p.input + float64(t.Output)*p.output + float64(t.CacheRead)*p.cacheRead
	return millionths/1e6 + float64(t.WebSearches)*perSearch
}
