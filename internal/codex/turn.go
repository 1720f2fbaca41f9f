package codex

import (
	"errors"
	"strconv"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/work"
)

// Reminder begins what Codex is told when its turn ends without a reply.
const Reminder = "Your last message is not the reply that factory needs"

var (
	errLimit  = errors.New("a limit is reached")
	errFailed = errors.New("the turn failed")
)

// work takes turns until there is a reply that has heard every message so far.
// Codex leaves it to the API to enforce the schema, which not every one does, so it is reminded once.
func (c *conversation) work() error {
	next, reminded := harness.Message{Text: c.q.Prompt}, false
	for {
		if err := c.takeTurn(next); err != nil {
			return err
		}
		switch flaw := c.takeReply(); {
		case c.sent.ID > c.delivered: // it came too late for that turn
			next = c.sent
		case flaw == nil || reminded || c.turns.declined():
			return nil
		default:
			next, reminded = harness.Message{Text: Reminder + ": " + flaw.Error() + ". Answer with the JSON object alone."}, true
		}
	}
}

func (c *conversation) input(message harness.Message) turnParams {
	params := turnParams{Thread: c.thread, Input: []content{{Type: "text", Text: message.Text}}}
	if message.ID != 0 {
		params.MessageID = strconv.FormatInt(message.ID, 10)
	}
	return params
}

// takeTurn says something, and follows Codex until it has ended its answer. Messages are passed on meanwhile.
func (c *conversation) takeTurn(say harness.Message) error {
	params := c.input(say)
	if params.Schema, params.Effort, c.said = c.schema.strict, c.q.Effort, ""; c.files != nil {
		params.Environments = []struct{}{}
	}
	start := strconv.Itoa(request(c.link, "turn/start", params))
	var (
		turnID   string
		messages <-chan harness.Message // nil until the turn has taken in what was last said
	)
	for {
		if c.sent.ID > c.delivered { // one at a time, so that none overtakes one that Codex turns down
			messages = nil
		}
		select {
		case message := <-messages:
			steer := c.input(message)
			steer.Expected, c.sent = turnID, message
			request(c.link, "turn/steer", steer) // if it is too late, the message stays unheard
		case m, ok := <-c.link.incoming:
			switch c.handle(m); {
			case !ok:
				return errGone
			case m.Error != nil && string(m.ID) == start:
				return m.Error
			case m.Method == "turn/started":
				turnID = m.Params.Turn.ID
			case m.Method == "error" && c.atLimit():
				return errLimit
			case m.Method == "turn/completed" && m.Params.Turn.Status != "completed":
				c.problem = m.Params.Turn.Error
				return errFailed
			case m.Method == "turn/completed":
				return nil
			case m.Params.Item.Type == "userMessage":
				messages = c.q.Messages
			}
		}
	}
}

// atLimit reports whether the gateway has refused a request, which Codex would take for an outage and repeat.
func (c *conversation) atLimit() bool { return c.pass.CapMet() || c.turns.exceeded() }

// takeReply keeps the agent's last words if they are a reply, and otherwise says why they are not.
func (c *conversation) takeReply() error {
	output, err := c.schema.read(c.said)
	if err == nil {
		c.reply, c.heard = output, c.delivered
	}
	c.lastWords = c.said
	return err
}

func (c *conversation) itemStarted(it item) {
	if entry, isCall := c.callEntry(it); isCall {
		c.said = ""
		c.process.Record(entry)
	}
}

func (c *conversation) itemCompleted(it item) {
	switch it.Type {
	case "userMessage":
		if id, _ := strconv.ParseInt(it.MessageID, 10, 64); id > c.delivered { // the prompt has none
			_ = c.takeReply() // one that came just before the message stands unless another follows
			c.said, c.delivered = "", id
			c.process.Record(harness.Entry{Kind: harness.EntrySteering, Message: id})
		}
	case "agentMessage":
		if it.Phase != "commentary" && it.Delivery == "" {
			c.said = it.Text
		}
		if _, flaw := c.schema.read(it.Text); flaw == nil {
			c.process.Record(c.process.Transcript.Call(work.ReplyTool, "", it.Text))
		} else if entry := c.process.Transcript.Said(it.Text); entry.Text != "" {
			c.process.Record(entry)
		}
	default:
		if entry, isCall := c.resultEntry(it); isCall {
			c.process.Record(entry)
		}
	}
}
