package gateway

// Tokens counts what an API bills. The kinds do not overlap, but for CacheWriteHour.
type Tokens struct {
	Input      int64
	Output     int64
	CacheRead  int64
	CacheWrite int64
	// CacheWriteHour is the part of CacheWrite that is kept for an hour, which costs more.
	CacheWriteHour int64
	WebSearches    int64
}

// Usage is what a run has used so far.
type Usage struct {
	Tokens
	// EstimatedUSD is the price of Tokens.
	EstimatedUSD float64
	// GuessedUSD is the part of EstimatedUSD that is for models without a price.
	GuessedUSD float64
	// Repriced says that one of the operator's prices applied, which the agent does not know.
	Repriced bool
}

// Price is in dollars for a million tokens.
type Price struct{ Input, CachedInput, Output float64 }

// Prices are the operator's, by the model's name.
type Prices map[string]Price

// USD is what the tokens cost. Writes to the cache and searches go by Anthropic's rules, since only it reports them.
func (p Price) USD(t Tokens) float64 {
	const perSearch = 0.01
	input := float64(t.Input) + 1.25*float64(t.CacheWrite) + 0.75*float64(t.CacheWriteHour)
	millionths := input*p.Input + float64(t.Output)*p.Output + float64(t.CacheRead)*p.CachedInput
	return millionths/1e6 + float64(t.WebSearches)*perSearch
}

// hasPrice reports whether the operator or factory knows what a model costs.
func (u Upstream) hasPrice(prices Prices, model string) bool {
	_, own := prices[model]
	_, listed := u.ListPrice(model)
	return own || listed
}

// price goes by the model that was asked for and the one that answered. They differ if the first is an alias or a deployment.
func (u Upstream) price(prices Prices, asked, answered string, tokens Tokens) Usage {
	for _, model := range []string{asked, answered} {
		if price, ok := prices[model]; ok {
			return Usage{Tokens: tokens, EstimatedUSD: price.USD(tokens), Repriced: true}
		}
	}
	for _, model := range []string{answered, asked} {
		if price, ok := u.ListPrice(model); ok {
			return Usage{Tokens: tokens, EstimatedUSD: price.USD(tokens)}
		}
	}
	return Usage{Tokens: tokens, EstimatedUSD: u.Guess.USD(tokens), GuessedUSD: u.Guess.USD(tokens)}
}

// plausible keeps an upstream's counts from lowering or overflowing a sum.
func (t Tokens) plausible() Tokens {
	return t.merge(t, func(count, _ int64) int64 { return min(max(count, 0), 1<<32) })
}

func (u Usage) plus(v Usage) Usage {
	return Usage{
		Tokens:       u.merge(v.Tokens, func(a, b int64) int64 { return a + b }),
		EstimatedUSD: u.EstimatedUSD + v.EstimatedUSD, GuessedUSD: u.GuessedUSD + v.GuessedUSD, Repriced: u.Repriced || v.Repriced,
	}
}

// merge combines two counts field by field.
func (t Tokens) merge(u Tokens, combine func(a, b int64) int64) Tokens {
	return Tokens{
		Input:          combine(t.Input, u.Input),
		Output:         combine(t.Output, u.Output),
		CacheRead:      combine(t.CacheRead, u.CacheRead),
		CacheWrite:     combine(t.CacheWrite, u.CacheWrite),
		CacheWriteHour: combine(t.CacheWriteHour, u.CacheWriteHour),
		WebSearches:    combine(t.WebSearches, u.WebSearches),
	}
}
