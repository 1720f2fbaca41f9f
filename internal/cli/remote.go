package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/config"
)

// client finds the daemon through the environment, or else through the state directory.
func (a *app) client() (client.Client, error) {
	token, err := config.LoadAPIToken(os.Getenv)
	if err != nil {
		return client.Client{}, usage(err)
	}
	c := client.Client{URL: strings.TrimSpace(os.Getenv("FACTORY_URL")), Token: token, Actor: actor()}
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
	return a.withJSONFlag(cmd)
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
