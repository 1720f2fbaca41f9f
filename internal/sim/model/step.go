package model

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/atelier-works/factory/internal/gateway"
)

type stepKind int

const (
	response stepKind = iota
	failure
	wait
)

const refusal = "refusal"

// Step is one response of the model, or a failure or a wait before the next one.
// Unless told otherwise, a response uses 1,000 tokens of input and 200 of output.
type Step struct {
	kind   stepKind
	header map[string]string

	text       string // also the message of a failure
	tool       string
	input      json.RawMessage
	stopReason string
	tokens     gateway.Tokens

	status     int
	openAICode string
	times      int

	until <-chan struct{}
}

// Text answers in prose, which ends the model's turn. Claude Code then asks once
// more for the structured reply. For prose beside a tool call, see Saying.
func Text(text string) Step {
	return Step{text: text, stopReason: "end_turn", tokens: gateway.Tokens{Input: 1000, Output: 200}}
}

// Tool calls any tool, with input encoded as JSON. It panics if that is impossible.
func Tool[T any](name string, input T) Step {
	data, err := json.Marshal(input)
	if err != nil {
		panic(fmt.Sprintf("encode the input of %s: %v", name, err))
	}
	step := Text("")
	step.tool, step.input, step.stopReason = name, data, "tool_use"
	return step
}

// Output gives the structured reply. For literal JSON, pass a json.RawMessage.
func Output[T any](reply T) Step { return Tool(outputTool, reply) }

// Read reads a file. Here and below, a path may be relative to the working directory.
func Read(path string) Step { return Tool("Read", map[string]string{"file_path": path}) }

// Write creates or replaces a file.
func Write(path, content string) Step {
	return Tool("Write", map[string]string{"file_path": path, "content": content})
}

// Edit replaces the one occurrence of before in a file.
func Edit(path, before, after string) Step {
	return Tool("Edit", map[string]string{"file_path": path, "old_string": before, "new_string": after})
}

// Bash runs a command.
func Bash(command string) Step { return Tool("Bash", map[string]string{"command": command}) }

// Refuse declines the task, however often Claude Code asks.
func Refuse() Step {
	step := Text("I cannot help with that.")
	step.stopReason = refusal
	return step
}

// Saying puts prose before a tool call.
func (s Step) Saying(text string) Step {
	s.text = text
	return s
}

// Using sets the tokens that a response uses.
func (s Step) Using(tokens gateway.Tokens) Step {
	s.tokens = tokens
	return s
}

// Costs sets what a response costs, to the cent and with any model. It is billed
// as web searches, since dollars' worth of tokens would fill the context window.
func (s Step) Costs(usd float64) Step {
	return s.Using(gateway.Tokens{WebSearches: int64(math.Round(usd * 100))})
}

const limitHeader = "Anthropic-Ratelimit-Unified-"

// NearLimit adds to a response the warning that a share of the subscription's
// allowance, from 0 to 1, is used. Claude Code heeds it only with a subscription token.
func (s Step) NearLimit(utilization float64, reset time.Time) Step {
	s.header = limitHeaders("allowed_warning", reset)
	s.header[limitHeader+"5h-Utilization"] = fmt.Sprint(utilization)
	s.header[limitHeader+"5h-Surpassed-Threshold"] = fmt.Sprint(utilization)
	s.header[limitHeader+"5h-Reset"] = s.header[limitHeader+"Reset"]
	return s
}

// NearWeeklyLimit is NearLimit for the window of seven days.
func (s Step) NearWeeklyLimit(utilization float64, reset time.Time) Step {
	s.header = limitHeaders("allowed_warning", reset)
	s.header[limitHeader+"Representative-Claim"] = "seven_day"
	s.header[limitHeader+"7d-Utilization"] = fmt.Sprint(utilization)
	s.header[limitHeader+"7d-Surpassed-Threshold"] = "0.75"
	s.header[limitHeader+"7d-Reset"] = s.header[limitHeader+"Reset"]
	return s
}

// InOverage has a response say that it is billed as extra usage, since the subscription is used up until reset.
func (s Step) InOverage(reset time.Time) Step {
	s.header = limitHeaders("rejected", reset)
	s.header[limitHeader+"Overage-Status"] = "allowed"
	return s
}

func limitHeaders(status string, reset time.Time) map[string]string {
	return map[string]string{
		limitHeader + "Status":               status,
		limitHeader + "Reset":                strconv.FormatInt(reset.Unix(), 10),
		limitHeader + "Representative-Claim": "five_hour",
	}
}

// Fail answers with an HTTP error, such as 401, 404 (no such model), 429, 500 or
// 529, and does so on every retry unless limited by Times.
func Fail(status int) Step {
	step := Step{kind: failure, status: status}
	if status == http.StatusUnauthorized {
		return step.withMessage("invalid x-api-key")
	}
	return step.withMessage("scripted failure")
}

// UsageLimit says that the subscription is used up until reset. Claude Code
// recognises that only with a subscription token.
func UsageLimit(reset time.Time) Step {
	step := Fail(http.StatusTooManyRequests)
	step.header = limitHeaders("rejected", reset)
	return step
}

// NoCredit says that the account's balance is spent.
func NoCredit() Step {
	return Fail(http.StatusBadRequest).withMessage("Your credit balance is too low to access the Anthropic API.").knownToOpenAIAs(noQuota)
}

// SpendLimit says that the workspace has spent what its owner allows in a month.
func SpendLimit() Step {
	return Fail(http.StatusBadRequest).withMessage(
		"You have reached your specified workspace API usage limits. You will regain access on 2099-01-01 at 00:00 UTC.").knownToOpenAIAs(noQuota)
}

// Disabled says that the account is closed.
func Disabled() Step {
	return Fail(http.StatusBadRequest).withMessage("This organization has been disabled.")
}

// PromptTooLong says that the request does not fit the model.
func PromptTooLong() Step {
	return Fail(http.StatusBadRequest).withMessage("prompt is too long: 1200000 tokens > 1000000 maximum").knownToOpenAIAs("context_length_exceeded")
}

func (s Step) withMessage(message string) Step {
	s.text = message
	return s
}

// Times makes a failure give way to the next step after n requests of one run.
func (s Step) Times(n int) Step {
	s.times = n
	return s
}

// Wait holds the request until the channel is closed, and then takes the next
// step. With nil it holds it until the client leaves.
func Wait(until <-chan struct{}) Step { return Step{kind: wait, until: until} }
