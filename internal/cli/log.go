package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// logger writes to standard error: for a person on a terminal, and as JSON elsewhere.
func (a *app) logger() *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(os.Getenv("FACTORY_LOG_LEVEL"))) // anything else means info
	if isTerminal(os.Stderr) {
		return slog.New(terminalLog{to: os.Stderr, masker: a.masker, level: level, colour: os.Getenv("NO_COLOR") == ""})
	}
	return slog.New(slog.NewJSONHandler(a.errOut, &slog.HandlerOptions{Level: level}))
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// terminalLog puts a record on one line, and its detail, error and next step on lines below.
type terminalLog struct {
	to     io.Writer
	masker *secret.Masker
	level  slog.Level
	colour bool
	attrs  []slog.Attr
}

func (h terminalLog) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }

func (h terminalLog) WithGroup(string) slog.Handler { return h }

func (h terminalLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

// The terminal's codes for styles.
const (
	plain  = "0"
	faint  = "2"
	red    = "31"
	yellow = "33"
	cyan   = "36"
)

func (h terminalLog) paint(style, text string) string {
	text = work.Printable(h.masker.Mask(text))
	if !h.colour || style == plain {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (h terminalLog) Handle(_ context.Context, record slog.Record) error {
	const indent = "\n          "
	style := map[slog.Level]string{slog.LevelDebug: faint, slog.LevelInfo: plain, slog.LevelWarn: yellow, slog.LevelError: red}[record.Level]
	line := h.paint(faint, record.Time.Format(time.TimeOnly)) + "  " + h.paint(style, work.Line(record.Message))
	var below string
	add := func(attr slog.Attr) bool {
		value := attr.Value.Resolve().String()
		switch attr.Key {
		case "event", "flow": // the message says it
		case "detail", "error":
			below += indent + strings.ReplaceAll(h.paint(plain, strings.TrimSpace(value)), "\n", indent)
		case "next":
			below += indent + h.paint(cyan, "→ "+work.Line(value))
		default:
			line += h.paint(faint, fmt.Sprintf("  %s=%s", attr.Key, work.Line(value)))
		}
		return true
	}
	for _, attr := range h.attrs {
		add(attr)
	}
	record.Attrs(add)
	_, err := io.WriteString(h.to, line+below+"\n")
	return err
}
