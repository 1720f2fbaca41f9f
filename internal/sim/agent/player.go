package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
)

// player takes turns and prints them as stream-json.
type player struct {
	out     io.Writer
	flags   flags
	session *session
	turns   int
	inbox   <-chan userLine
	answers []string // the messages since the last result
}

// converse plays the script, and then once more for each message that came too late for it.
func (p *player) converse(ctx context.Context) int {
	code := p.play(ctx, script(p.flags, p.session))
	for line := range p.inbox {
		if code == 0 && ctx.Err() == nil {
			turns := script(p.flags, p.session)
			code = p.play(ctx, append(p.receive(line), turns[len(turns)-1]))
		}
	}
	return code
}

// think lets a response's time pass, and returns the turns for the messages that came meanwhile.
func (p *player) think(ctx context.Context, length time.Duration) (turns []turn) {
	for inbox, over := p.inbox, time.After(length); ; {
		select {
		case line, open := <-inbox:
			if open {
				turns = append(turns, p.receive(line)...)
			} else {
				inbox = nil
			}
		case <-over:
			return turns
		case <-ctx.Done():
			return nil
		}
	}
}

func (p *player) receive(user userLine) []turn {
	p.print(line{Type: "command_lifecycle", Command: user.UUID, State: "started"})
	p.answers = append(p.answers, user.UUID)
	return heed(p.flags.stage, p.session.hearMessages(user.Message.Content))
}

// play returns the exit code. The last turn is the reply.
func (p *player) play(ctx context.Context, turns []turn) int {
	p.print(line{Type: "system", Subtype: "init", greeting: &greeting{version, p.flags.model, p.flags.tools}})
	earlier := p.session.CostUSD
	for i, t := range turns {
		if p.flags.maxTurns > 0 && i == p.flags.maxTurns {
			return p.fail("error_max_turns", "max_turns", "Reached the maximum number of turns")
		}
		asked := p.think(ctx, p.flags.Delay/time.Duration(len(turns)))
		if ctx.Err() != nil {
			p.fail("error_during_execution", "aborted_streaming", "Interrupted")
			return 0 // as Claude Code does
		}
		for _, extra := range asked {
			p.respond(extra)
			p.callTool(ctx, extra)
		}
		p.respond(t)
		spent := p.flags.CostUSD * (float64(i+1) / float64(len(turns)))
		p.session.CostUSD = earlier + spent
		// Claude Code also drops a final reply that crosses the cap.
		if p.flags.maxUSD > 0 && spent >= p.flags.maxUSD {
			return p.fail("error_max_budget_usd", "budget_exhausted", "Reached the maximum budget")
		}
		p.callTool(ctx, t)
	}
	p.finish("success", result{Reason: "completed", StopReason: "tool_use", Output: turns[len(turns)-1].input})
	return 0
}

func (p *player) respond(t turn) {
	p.turns++
	p.print(line{Type: "stream_event", Event: &event{Type: "message_start"}})
	if t.say != "" {
		p.message("assistant", block{Type: "text", Text: t.say})
	}
	p.message("assistant", block{Type: "tool_use", ID: p.callID(), Name: t.tool, Input: t.input})
}

func (p *player) callTool(ctx context.Context, t turn) {
	text, err := t.call(ctx)
	if err != nil {
		text = strings.TrimSpace(text + "\n" + err.Error())
	}
	p.message("user", block{Type: "tool_result", CallID: p.callID(), Content: text, IsError: err != nil})
}

func (p *player) callID() string { return fmt.Sprintf("toolu_%d", p.turns) }

func (p *player) message(role string, b block) {
	p.print(line{Type: role, Message: &message{Role: role, Content: []block{b}}})
}

func (p *player) fail(subtype, reason, text string) int {
	p.finish(subtype, result{IsError: true, Reason: reason, Errors: []string{text}})
	return 1
}

func (p *player) finish(subtype string, r result) {
	r.Turns, r.CostUSD = p.turns, p.session.CostUSD
	r.Answers, p.answers = p.answers, nil
	p.print(line{Type: "result", Subtype: subtype, result: &r})
}

func (p *player) print(l line) {
	l.SessionID = p.session.id
	_ = json.NewEncoder(p.out).Encode(l) // like Claude Code, it carries on when nobody reads
}
