package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/user"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// client finds the daemon through the environment, or else through the state directory.
func (a *app) client() (client.Client, error) {
	secrets, err := config.LoadSecrets(config.Default(), os.Getenv)
	if err != nil {
		return client.Client{}, usage(err)
	}
	c := client.Client{URL: strings.TrimSpace(os.Getenv("FACTORY_URL")), Token: secrets.APIToken, Actor: actor()}
	if c.URL != "" && !c.Token.IsZero() {
		return c, nil
	}
	state, err := a.state()
	if err != nil {
		return c, err
	}
	address, err := state.Address()
	if err == nil && c.Token.IsZero() {
		c.Token, err = state.Token()
	}
	switch c.URL = cmp.Or(c.URL, address); {
	case err != nil:
		return c, fmt.Errorf("%w; run this as the daemon's user, or set FACTORY_URL and FACTORY_API_TOKEN", err)
	case c.URL == "":
		return c, fmt.Errorf("no daemon has run in %s; start `factory serve`, use sudo for the system's service, "+
			"or set --state-dir or FACTORY_URL", state)
	case c.Token.IsZero():
		return c, usage(fmt.Errorf("%s holds no API token; set FACTORY_API_TOKEN to the daemon's", state))
	}
	return c, nil
}

func actor() string {
	if name := os.Getenv("SUDO_USER"); name != "" {
		return name
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return ""
}

// remote makes a command of a function that talks to the daemon.
func (a *app) remote(cmd *cobra.Command, run func(ctx context.Context, c client.Client, args []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := a.client()
		if err != nil {
			return err
		}
		return run(cmd.Context(), c, args)
	}
	return a.printing(cmd)
}

// filters adds flags that become the query of a list, given as name and usage in turn.
func filters(cmd *cobra.Command, namesAndUsages ...string) (query func() url.Values) {
	namesAndUsages = append(namesAndUsages, "limit", "show at most `N`", "cursor", "go on from a `CURSOR` that the last page gave")
	values := map[string]*string{}
	for i := 0; i < len(namesAndUsages); i += 2 {
		values[namesAndUsages[i]] = cmd.Flags().String(namesAndUsages[i], "", namesAndUsages[i+1])
	}
	return func() url.Values {
		query := url.Values{}
		for name, value := range values {
			if *value != "" {
				query.Set(name, *value)
			}
		}
		return query
	}
}

// ref is an issue or a pull request, as a person names it.
type ref struct {
	repo   string
	number int
}

func (r ref) String() string { return fmt.Sprintf("%s#%d", r.repo, r.number) }

func (r ref) query() url.Values {
	return url.Values{"repo": {r.repo}, "number": {strconv.Itoa(r.number)}}
}

func parseRef(text string) (ref, error) {
	match := regexp.MustCompile(`^(?:.*/)?([\w.-]+/[\w.-]+)(?:#|/issues/|/pull/)(\d{1,9})(?:[/?#].*)?$`).FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return ref{}, usage(fmt.Errorf("id: %q is not an id, owner/name#12 or the URL of an issue or a pull request", text))
	}
	number, err := strconv.Atoi(match[2])
	return ref{repo: match[1], number: number}, err
}

// itemPath is the route of the item with an id, or of the newest item of a ref.
func itemPath(ctx context.Context, c client.Client, text string) (string, error) {
	if _, err := strconv.ParseInt(text, 10, 64); err == nil {
		return "/items/" + text, nil
	}
	r, err := parseRef(text)
	if err != nil {
		return "", err
	}
	list, err := client.Get[view.Items](ctx, c, "/items", r.query())
	if err != nil {
		return "", err
	}
	if len(list.Items) == 0 {
		return "", fmt.Errorf("%s has no item; label it, or see `factory notices` for why it was not claimed", r)
	}
	return fmt.Sprintf("/items/%d", list.Items[0].ID), nil
}

// approvalPath is the route of the approval with an id, or of the one that a ref waits for.
func approvalPath(ctx context.Context, c client.Client, text string) (string, error) {
	if _, err := strconv.ParseInt(text, 10, 64); err == nil {
		return "/approvals/" + text, nil
	}
	r, err := parseRef(text)
	if err != nil {
		return "", err
	}
	list, err := client.Get[view.Approvals](ctx, c, "/approvals", r.query())
	if err != nil {
		return "", err
	}
	var pending []int64
	for _, approval := range list.Approvals {
		if approval.Status == work.RequestPending {
			pending = append(pending, approval.ID)
		}
	}
	switch {
	case len(pending) > 1:
		return "", usage(fmt.Errorf("%s waits for the approvals %d; give the id of one", r, pending))
	case len(pending) == 1:
		return fmt.Sprintf("/approvals/%d", pending[0]), nil
	case len(list.Approvals) == 0:
		return "", fmt.Errorf("%s waits for no approval; see `factory show %[1]s`", r)
	}
	// Repeating a decision is harmless, and the daemon explains any other.
	return fmt.Sprintf("/approvals/%d", list.Approvals[0].ID), nil
}

// listedPath is the route of something that has only an id, which the command of the same name lists.
func listedPath(list, text string) (string, error) {
	if _, err := strconv.ParseInt(text, 10, 64); err != nil {
		return "", usage(fmt.Errorf("id: %q is not an id; `factory %s` lists them", text, list))
	}
	return "/" + list + "/" + text, nil
}
