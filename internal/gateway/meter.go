package gateway

import "bufio"

// Reply is what the documents of one reply have said so far.
type Reply struct {
	// Model is the one that answers, if it is named.
	Model  string
	Tokens Tokens
	// InputKnown and OutputKnown say that the upstream has given its final count of that kind.
	InputKnown, OutputKnown bool
	// Written is the length in bytes of what the model has put out.
	Written int
	// Failure is the document in which the upstream gave up, although the reply had begun as a success.
	Failure string
}

// bytesPerToken serves to guess what an upstream has not counted yet, or never does.
const bytesPerToken = 4

// meter reads one paid reply as it passes, and keeps its entry in the ledger up to date.
type meter struct {
	pass        *Pass
	entry       *Usage
	asked       string // the model that the request names
	requestSize int
	replySize   int

	split   bufio.SplitFunc
	pending []byte
	reply   Reply
	onKnown func() // called once the input is counted
}

func (m *meter) start(contentType string, onKnown func()) {
	m.split, m.onKnown = documentsIn(contentType), onKnown
}

func (m *meter) take(piece []byte, last bool) {
	const maxDocument = 32 << 20
	m.pending, m.replySize = append(m.pending, piece...), m.replySize+len(piece)
	for len(m.pending) > 0 {
		size, document, err := m.split(m.pending, last)
		if err != nil || size == 0 && len(m.pending) > maxDocument {
			m.pending = nil
		}
		if err != nil || size == 0 {
			break
		}
		if m.pending = m.pending[size:]; len(document) > 0 {
			m.pass.upstream.Read(document, &m.reply)
		}
	}
	if m.reply.InputKnown && m.onKnown != nil {
		m.onKnown()
		m.onKnown = nil
	}
	// The guess is for the sake of a daemon that is killed now. It grows in steps, since each one is stored.
	const step = 1 << 10
	m.charge(m.reply.Written/step*step, 0)
}

// finish charges a reply that has ended, in order or not.
func (m *meter) finish() {
	switch {
	case m.reply == Reply{}: // nothing in it was understood
		m.charge(m.replySize, m.requestSize)
	case m.reply.Failure != "" && m.reply.Written == 0: // a refusal, such as a throttle, costs only what the upstream has counted
		m.charge(0, 0)
	default:
		m.charge(m.reply.Written, m.requestSize)
	}
}

func (m *meter) charge(written, sent int) {
	tokens := m.reply.Tokens.plausible()
	if !m.reply.OutputKnown {
		tokens.Output = max(tokens.Output, int64(written/bytesPerToken))
	}
	if !m.reply.InputKnown {
		tokens.Input = max(tokens.Input, int64(sent/bytesPerToken))
	}
	m.pass.ledger.update(m.entry, m.pass.upstream.price(m.pass.terms.Prices, m.asked, m.reply.Model, tokens))
}
