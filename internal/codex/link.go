package codex

import (
	"context"
	"encoding/json"
	"io"

	"github.com/atelier-works/factory/internal/harness"
)

// link is JSON-RPC over Codex's stdin and stdout.
type link struct {
	stdin  *io.PipeReader
	stdout *harness.Lines
	// incoming has to be read until it is closed.
	incoming chan message

	running  context.Context
	outgoing chan []byte
	lastID   int
}

// message is a request or a notification from Codex, or its response to a request.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params notice          `json:"params"`
	Result result          `json:"result"`
	Error  *rpcError       `json:"error"`

	cut bool // a part of it was too large
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    struct {
		InputError string `json:"input_error_code"`
	} `json:"data,omitzero"`
}

func (e *rpcError) Error() string { return e.Message }

func openLink(running context.Context) *link {
	const backlog = 64 // so that a Codex that writes before it reads on is not stuck
	stdin, toCodex := io.Pipe()
	l := &link{stdin: stdin, running: running, incoming: make(chan message), outgoing: make(chan []byte, backlog)}
	l.stdout = harness.NewLines(func(line []byte, cut bool) {
		if m := (message{cut: cut}); harness.DecodeLine(line, &m) {
			l.incoming <- m
		}
	})
	go func() {
		defer toCodex.Close()
		for line := range l.outgoing {
			_, _ = toCodex.Write(line) // a Codex that is gone shows by the end of incoming
		}
	}()
	return l
}

// request sends a request and returns its id.
func request[P any](l *link, method string, params P) int {
	l.lastID++
	send(l, struct {
		ID     int    `json:"id"`
		Method string `json:"method"`
		Params P      `json:"params"`
	}{l.lastID, method, params})
	return l.lastID
}

func send[M any](l *link, m M) {
	line, _ := json.Marshal(m) // it holds only plain values, and JSON that was read or checked
	select {
	case l.outgoing <- append(line, '\n'):
	case <-l.running.Done():
	}
}

// hangUp ends Codex's input, at which it exits.
func (l *link) hangUp() { close(l.outgoing) }

// close is for when Codex is gone.
func (l *link) close() {
	_ = l.stdin.Close() // always nil
	l.stdout.Flush()
	close(l.incoming)
}
