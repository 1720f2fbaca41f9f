package harness

// Message is something that a person tells an agent while it runs.
type Message struct {
	ID   int64 // above zero, and above that of every message before it
	Text string
}
