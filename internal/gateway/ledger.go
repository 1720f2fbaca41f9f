package gateway

import "sync"

// ledger adds up a run's replies, and decides whether it may ask for another.
type ledger struct {
	capUSD  float64
	onUsage func(Usage)

	mu       sync.Mutex
	changed  *sync.Cond
	closed   Usage // the sum of the replies that have ended
	inFlight map[*Usage]bool
	dearest  float64 // of those that have ended
	capMet   bool
}

func newLedger(terms Terms) *ledger {
	l := &ledger{capUSD: terms.CapUSD, onUsage: terms.OnUsage, inFlight: map[*Usage]bool{}}
	l.changed = sync.NewCond(&l.mu)
	return l
}

// admit opens an entry for a request, unless the cap is spent. Near the cap a request first waits
// for those in flight, so that side by side they do not overshoot it by a reply each.
func (l *ledger) admit() (*Usage, bool) {
	const rounding = 1e-9
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.inFlight) > 0 && l.expected() >= l.capUSD-rounding {
		l.changed.Wait()
	}
	if l.closed.EstimatedUSD >= l.capUSD-rounding {
		l.capMet = true
		return nil, false
	}
	entry := new(Usage)
	l.inFlight[entry] = true
	return entry, true
}

// expected takes each reply in flight to cost as much as the dearest so far.
func (l *ledger) expected() float64 {
	usd := l.closed.EstimatedUSD
	for entry := range l.inFlight {
		usd += max(entry.EstimatedUSD, l.dearest)
	}
	return usd
}

func (l *ledger) update(entry *Usage, used Usage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if *entry == used {
		return
	}
	if *entry = used; l.onUsage != nil {
		l.onUsage(l.total())
	}
}

func (l *ledger) close(entry *Usage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.inFlight, entry)
	l.closed, l.dearest = l.closed.plus(*entry), max(l.dearest, entry.EstimatedUSD)
	l.changed.Broadcast()
}

func (l *ledger) total() Usage {
	sum := l.closed
	for entry := range l.inFlight {
		sum = sum.plus(*entry)
	}
	return sum
}

func (l *ledger) usage() Usage {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.total()
}

func (l *ledger) refused() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.capMet
}
