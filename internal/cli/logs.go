package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func (a *app) logs() *cobra.Command {
	var follow bool
	cmd := a.onItem("logs", "Print what the agent said and did for an item", func(ctx context.Context, c client.Client, path string) error {
		return a.printTranscript(ctx, c, path, follow)
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the item ends or waits for a person")
	return cmd
}

// printTranscript prints an item's transcript; with --json, as one object to a line.
func (a *app) printTranscript(ctx context.Context, c client.Client, path string, follow bool) error {
	var last int64
	for {
		query := url.Values{}
		if last != 0 {
			query.Set("after", strconv.FormatInt(last, 10))
		}
		transcript, err := client.Get[view.Transcript](ctx, c, path+"/transcript", query)
		if ctx.Err() != nil {
			return nil // Ctrl-C is how following ends
		}
		if err != nil {
			return err
		}
		for _, entry := range transcript.Entries {
			if err := a.printEntry(entry); err != nil {
				return err
			}
			last = entry.ID
		}
		if len(transcript.Entries) == view.MaxLimit {
			continue
		}
		if !follow || !transcript.Active {
			return nil
		}
		time.Sleep(time.Second / 4)
	}
}

func (a *app) printEntry(entry view.Entry) error {
	if a.json {
		encoded, err := json.Marshal(entry)
		if err == nil {
			_, err = fmt.Fprintln(a.out, escapeControls(encoded))
		}
		return err
	}
	_, err := fmt.Fprint(a.out, entryText(entry))
	return err
}

func entryText(entry view.Entry) (text string) {
	if entry.OpensRun {
		text = fmt.Sprintf("── %s, %s, %s ──\n", entry.Stage, entry.Agent.Title(), entry.At.Local().Format("Jan 02 15:04:05"))
	}
	switch entry.Kind {
	case "tool_call":
		text += "▸ " + entry.Summary + "\n"
	case "tool_result", "tool_error":
		text += indent(firstLines(entry.Text, 6))
	case "steering":
		text += fmt.Sprintf("» From %s, delivered at %s:\n%s", entry.Summary, entry.At.Local().Format("15:04:05"), indent(entry.Text))
	default:
		text += strings.TrimSpace(entry.Text) + "\n"
	}
	return text
}

func firstLines(text string, most int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("… %d more lines", len(lines)-most))
	}
	for i, line := range lines {
		lines[i] = work.Shorten(line, 160)
	}
	return strings.Join(lines, "\n")
}
