package claude

import "github.com/atelier-works/factory/internal/harness"

// meter adds up the responses of a run. Those of subagents come between each other's.
type meter struct {
	total  harness.Usage
	latest map[string]response // by the tool call that began a subagent; "" is the main conversation
}

type response struct {
	id, model string
	tokens    harness.Tokens
}

func (m *meter) beginResponse(speaker, id, model string) {
	const plausibleSubagents = 10000
	if m.latest == nil || len(m.latest) > plausibleSubagents {
		m.latest = map[string]response{}
	}
	m.latest[speaker] = response{id: id, model: model}
}

// observe takes a report on a speaker's current response. Reports are running totals
// and may leave fields out, so a count never goes down.
func (m *meter) observe(speaker string, report harness.Tokens) {
	const implausible = 1 << 32 // keeps the sums from overflowing
	current, begun := m.latest[speaker]
	if !begun {
		m.beginResponse(speaker, "", "")
	}
	more := merge(current.tokens, report, func(had, now int64) int64 { return max(0, min(max(now, 0), implausible)-had) })
	add := func(a, b int64) int64 { return a + b }
	current.tokens, m.total.Tokens = merge(current.tokens, more, add), merge(m.total.Tokens, more, add)
	m.latest[speaker] = current
	m.total.EstimatedUSD += USD(more, current.model)
}

// observeSubagent takes one block of a subagent's response. That states its input, but the
// stream never has the count of its output, which is therefore guessed from the block's length.
func (m *meter) observeSubagent(speaker string, message wireMessage) {
	const bytesPerToken = 4
	if m.latest[speaker].id != message.ID {
		m.beginResponse(speaker, message.ID, message.Model)
	}
	report := message.Usage.tokens()
	guess := m.latest[speaker].tokens.Output
	for _, block := range message.Content {
		guess += int64(len(block.Text)+len(block.Thinking)+len(block.Input)) / bytesPerToken
	}
	report.Output = max(report.Output, guess)
	m.observe(speaker, report)
}

// merge combines two counts field by field.
func merge(t, u harness.Tokens, combine func(a, b int64) int64) harness.Tokens {
	return harness.Tokens{
		Input:          combine(t.Input, u.Input),
		Output:         combine(t.Output, u.Output),
		CacheRead:      combine(t.CacheRead, u.CacheRead),
		CacheWrite:     combine(t.CacheWrite, u.CacheWrite),
		CacheWriteHour: combine(t.CacheWriteHour, u.CacheWriteHour),
		WebSearches:    combine(t.WebSearches, u.WebSearches),
	}
}
