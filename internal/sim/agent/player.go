package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/claude"
)

// object is JSON on its way out.
type object map[string]any

// player takes turns and prints them as stream-json.
type player struct {
	out     io.Writer
	flags   flags
	session *session
	turns   int
}

// play returns the exit code. The last turn is the reply.
func (p *player) play(ctx context.Context, turns []turn) int {
	p.print("system", object{
		"subtype": "init", "claude_code_version": version, "model": p.flags.model, "tools": p.flags.tools,
	})
	earlier := p.session.CostUSD
	for i, t := range turns {
		if p.flags.maxTurns > 0 && i == p.flags.maxTurns {
			return p.fail("error_max_turns", "max_turns", "Reached the maximum number of turns")
		}
		select {
		case <-time.After(p.flags.Delay / time.Duration(len(turns))):
		case <-ctx.Done():
			p.fail("error_during_execution", "aborted_streaming", "Interrupted")
			return 0 // as Claude Code does
		}
		p.respond(t, p.flags.CostUSD/float64(len(turns)))
		spent := p.flags.CostUSD * (float64(i+1) / float64(len(turns)))
		p.session.CostUSD = earlier + spent
		// Claude Code also drops a final reply that crosses the cap.
		if p.flags.maxUSD > 0 && spent >= p.flags.maxUSD {
			return p.fail("error_max_budget_usd", "budget_exhausted", "Reached the maximum budget")
		}
		p.callTool(ctx, t)
	}
	p.result(object{
		"subtype": "success", "is_error": false, "terminal_reason": "completed", "stop_reason": "tool_use",
		"structured_output": turns[len(turns)-1].input,
	})
	return 0
}

// respond prints a response whose tokens are worth about usd.
func (p *player) respond(t turn, usd float64) {
	p.turns++
	input := int64(0.6 * usd / claude.Tokens{Input: 1}.USD(p.flags.model))
	output := int64(0.4 * usd / claude.Tokens{Output: 1}.USD(p.flags.model))
	p.print("stream_event", object{"event": object{
		"type":    "message_start",
		"message": object{"model": p.flags.model, "usage": object{"input_tokens": input, "output_tokens": min(1, output)}},
	}})
	if t.say != "" {
		p.message("assistant", object{"type": "text", "text": t.say})
	}
	p.message("assistant", object{"type": "tool_use", "id": p.callID(), "name": t.tool, "input": t.input})
	p.print("stream_event", object{"event": object{"type": "message_delta", "usage": object{"output_tokens": output}}})
}

func (p *player) callTool(ctx context.Context, t turn) {
	text, err := t.call(ctx)
	if err != nil {
		text = strings.TrimSpace(text + "\n" + err.Error())
	}
	p.message("user", object{"type": "tool_result", "tool_use_id": p.callID(), "content": text, "is_error": err != nil})
}

func (p *player) callID() string { return fmt.Sprintf("toolu_%d", p.turns) }

func (p *player) message(role string, block object) {
	p.print(role, object{"message": object{"role": role, "content": []object{block}}})
}

func (p *player) fail(subtype, reason, message string) int {
	p.result(object{"subtype": subtype, "is_error": true, "terminal_reason": reason, "errors": []string{message}})
	return 1
}

func (p *player) result(line object) {
	maps.Copy(line, object{"num_turns": p.turns, "total_cost_usd": p.session.CostUSD})
	p.print("result", line)
}

func (p *player) print(kind string, line object) {
	line["type"], line["session_id"] = kind, p.session.id
	_ = json.NewEncoder(p.out).Encode(line) // like Claude Code, it carries on when nobody reads
}
