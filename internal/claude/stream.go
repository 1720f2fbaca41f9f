package claude

import (
	"bytes"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/secret"
)

// facts are what the stream said that bears on the result.
type facts struct {
	start     harness.Start
	responses int
	failure   string // the kind of API failure on the latest assistant line
	result    *wireResult
}

// stream reads Claude Code's output as it is written. It never blocks and never
// fails: what it does not understand, it passes over.
type stream struct {
	*harness.Lines
	transcript transcript
	seen       facts
	onEvent    func(harness.Event)
	onResult   func()
	onMCP      func(server string, started bool, why string)

	delivered, heard int64       // the newest message that Claude was given, and that a result answers
	replaced         *wireResult // the result after which a message began another turn
}

func newStream(masker *secret.Masker, onEvent func(harness.Event), onResult func()) *stream {
	s := &stream{onEvent: onEvent, onResult: onResult, transcript: transcript{Transcript: harness.Transcript{Masker: masker}}}
	s.Lines = harness.NewLines(s.read)
	return s
}

// close reads a last line that lacks its newline and returns all that was seen.
func (s *stream) close() facts {
	s.Flush()
	return s.seen
}

func (s *stream) read(data []byte, cut bool) {
	var line wireLine
	if !harness.DecodeLine(data, &line) {
		return
	}
	switch line.Type {
	case "system":
		s.readSystem(line)
	case "assistant":
		if line.Subagent == "" {
			s.seen.failure = line.Error
		}
		if line.Error != "server_error" { // whose text sends the reader to the gateway's port
			s.readMessage(line, cut)
		}
	case "user":
		s.readMessage(line, cut)
	case "stream_event":
		if line.Event.Type == "message_start" {
			s.seen.responses++
		}
	case "command_lifecycle":
		if id := messageID(line.Command); id != 0 && line.State == "started" {
			s.readDelivery(id)
		}
	case "result":
		// A second result can follow the first unasked, without the reply.
		if s.seen.result == nil {
			s.readResult(line.wireResult)
		}
	}
}

func (s *stream) readDelivery(id int64) {
	if s.delivered = id; s.seen.result != nil {
		s.replaced, s.seen.result = s.seen.result, nil
	}
	s.onEvent(harness.Entry{Kind: harness.EntrySteering, Message: id})
}

func (s *stream) readResult(result wireResult) {
	if s.replaced != nil && !result.IsError && !bytes.HasPrefix(result.Output, []byte("{")) {
		// The turn ended without a reply, so the earlier result stands, and the message is not yet answered.
		s.replaced.CostUSD = result.CostUSD
		result = *s.replaced
	}
	for _, uuid := range result.Answers {
		s.heard = max(s.heard, messageID(uuid))
	}
	result.Output = bytes.ToValidUTF8(result.Output, []byte("\uFFFD"))
	s.seen.result = &result
	s.onResult()
}

func (s *stream) readSystem(line wireLine) {
	switch {
	case line.Subtype == "init" && s.seen.start == harness.Start{}:
		s.seen.start = harness.Start{Version: s.transcript.Line(line.Version), Model: s.transcript.Line(line.Model)}
		s.onEvent(s.seen.start)
		for _, server := range line.MCP {
			s.onMCP(server.Name, server.Status == "connected", "")
		}
	case line.Subtype == "api_retry":
		s.onEvent(s.transcript.retry(line))
	}
}

func (s *stream) readMessage(line wireLine, cut bool) {
	if cut && len(line.Message.Content) == 0 {
		s.onEvent(s.transcript.TooLarge())
	}
	for _, block := range line.Message.Content {
		if entry, ok := s.transcript.entry(line.Type, block); ok {
			s.onEvent(entry)
		}
	}
}
