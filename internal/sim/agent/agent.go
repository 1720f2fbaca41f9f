// Package agent stands in for the claude executable in the demo, in soak tests
// and in benchmarks. It has no model and uses no network: it edits files from a
// script and prints what Claude Code would print.
package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/sim/model"
)

// Command is the hidden command of the executable that must lead to Main.
const Command = "demo-agent"

// version is that of the Claude Code whose output is imitated.
const version = "2.1.358"

// Options set how long each run takes and what it claims to cost.
type Options struct {
	Delay   time.Duration
	CostUSD float64
}

// Install writes a script named claude into dir and returns its path. The script
// runs `executable demo-agent`, so executable must be visible in the sandbox.
func Install(dir, executable string, opts Options) (string, error) {
	quoted := "'" + strings.ReplaceAll(executable, "'", `'\''`) + "'"
	script := fmt.Sprintf("#!/bin/sh\nexec %s %s --delay %s --cost-usd %g \"$@\"\n", quoted, Command, opts.Delay, opts.CostUSD)
	path := filepath.Join(dir, "claude")
	err := os.MkdirAll(dir, 0o755)
	if err == nil {
		err = os.WriteFile(path, []byte(script), 0o755)
	}
	if err != nil {
		return "", fmt.Errorf("install the scripted agent: %w", err)
	}
	return path, nil
}

// Main acts as Claude Code in the working directory and returns the exit code.
// args are those after Command, with their flags unparsed.
func Main(args []string) int {
	if slices.Contains(args, "--version") {
		fmt.Println(version, "(a scripted stand-in for Claude Code)")
		return 0
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	code, err := act(ctx, args)
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		return 1
	}
	return code
}

func act(ctx context.Context, args []string) (int, error) {
	flags, err := parseFlags(args)
	if err != nil {
		return 0, err
	}
	inbox := listen(os.Stdin)
	prompt, ok := <-inbox
	if !ok {
		return 0, errors.New("stdin must begin with the prompt, as a line of stream-json")
	}
	s, err := openSession(os.Getenv("CLAUDE_CONFIG_DIR"), flags.sessionID, flags.resume)
	p := player{out: os.Stdout, flags: flags, session: s, inbox: inbox}
	if errors.Is(err, errNoSession) {
		return p.fail("error_during_execution", "", "No conversation found with session ID: "+s.id), nil
	}
	if err != nil {
		return 0, err
	}
	s.hear(prompt.Message.Content)
	if err := s.save(); err != nil {
		return 0, err
	}
	code := p.converse(ctx)
	return code, s.save()
}

// flags are those of Claude Code that the stand-in heeds, and its own Options.
type flags struct {
	Options
	stage     model.Stage
	model     string
	tools     []string
	maxTurns  int
	maxUSD    float64
	sessionID string
	resume    bool
}

func parseFlags(args []string) (flags, error) {
	f := flags{model: "sonnet"}
	for i := 0; i+1 < len(args); i++ {
		var err error
		switch name, value := args[i], args[i+1]; name {
		case "--delay":
			f.Delay, err = time.ParseDuration(value)
		case "--cost-usd":
			f.CostUSD, err = strconv.ParseFloat(value, 64)
		case "--max-budget-usd":
			f.maxUSD, err = strconv.ParseFloat(value, 64)
		case "--max-turns":
			f.maxTurns, err = strconv.Atoi(value)
		case "--json-schema":
			f.stage = model.StageOf([]byte(value))
		case "--model":
			f.model = value
		case "--tools":
			f.tools = strings.Split(value, ",")
		case "--session-id", "--resume":
			f.sessionID, f.resume = value, name == "--resume"
		}
		if err != nil {
			return flags{}, fmt.Errorf("read %s: %w", args[i], err)
		}
	}
	if f.stage == model.Unknown {
		return flags{}, errors.New("--json-schema must describe the reply of one of factory's stages")
	}
	return f, nil
}
