package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/claim"
)

func (a *app) submit() *cobra.Command {
	cmd := &cobra.Command{
		Use: "submit OWNER/NAME", Short: "Create an issue and start on it", Args: cobra.ExactArgs(1),
		Long:    "Create an issue and start on it. Running the same command again is safe: it shows the same issue.",
		Example: `  factory submit owner/name --title "Add a greeting" --body-file greeting.md`,
	}
	var intake api.Intake
	cmd.Flags().StringVar(&intake.Title, "title", "", "the issue's `TITLE`")
	bodyFile := cmd.Flags().String("body-file", "", "read the issue's text from `FILE`, or from standard input for -")
	cmd.Flags().BoolVar(&intake.Direct, "direct", false, "take the text as the approved requirements")
	cmd.Flags().StringVar(&intake.Workflow, "workflow", "", "run the workflow `NAME` (default: issue)")
	key := cmd.Flags().String("key", "", "create one issue for this `KEY` (default: one for this repository, title and text)")
	_ = cmd.MarkFlagRequired("title") // it exists
	return a.remote(cmd, func(ctx context.Context, c client.Client, args []string) (err error) {
		if strings.ContainsFunc(*key, unicode.IsControl) {
			return usage(errors.New("--key: it has to be one line of text"))
		}
		intake.Repo = args[0]
		if intake.Body, err = readIssueText(*bodyFile); err != nil {
			return usage(fmt.Errorf("--body-file: %w", err))
		}
		body, err := json.Marshal(intake)
		if err != nil {
			return err
		}
		header := http.Header{api.KeyHeader: {cmp.Or(*key, fmt.Sprintf("%x", sha256.Sum256(body)))}}
		receipt, err := client.Do[api.Receipt](ctx, c, http.MethodPost, "/intake", header, bytes.NewReader(body))
		if err != nil {
			return err
		}
		return output(a, receipt, receiptText)
	})
}

func readIssueText(path string) (_ string, err error) {
	file := os.Stdin
	switch path {
	case "":
		return "", nil
	case "-":
	default:
		if file, err = os.Open(path); err != nil {
			return "", err
		}
		defer file.Close()
	}
	content, err := io.ReadAll(io.LimitReader(file, claim.MaxBody*utf8.UTFMax+1))
	switch {
	case utf8.RuneCount(content) > claim.MaxBody:
		return "", fmt.Errorf("it is over the limit of %d characters", claim.MaxBody)
	case !utf8.Valid(content):
		return "", errors.New("it is not UTF-8 text")
	}
	return strings.TrimPrefix(string(content), "\ufeff"), err
}

func receiptText(receipt api.Receipt) string {
	switch {
	case receipt.Queued:
		return "Queued: GitHub has not taken the issue yet, and factory keeps trying. Run this again to see it.\n"
	case receipt.Repeated:
		return fmt.Sprintf("This was submitted already, as %s (item %d). For another issue, add --key with a new value.\n",
			receipt.URL, *receipt.ItemID)
	}
	return fmt.Sprintf("Created %s. `factory logs %d -f` follows the work.\n", receipt.URL, *receipt.ItemID)
}
