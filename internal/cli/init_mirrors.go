package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/mirrors/survey"
	"github.com/atelier-works/factory/internal/work"
)

// offerMirrors takes over the registries that the operator's own package managers use, and names those that it leaves.
func (s *setup) offerMirrors(ctx context.Context, talk dialogue) error {
	for _, found := range survey.Find(os.Getenv) {
		key, source := "sandbox.mirrors."+string(found.Kind), work.Line(found.Source)
		mirror := s.cfg.Sandbox.Mirrors.ByKey()[string(found.Kind)]
		if found.Problem != "" {
			fmt.Fprintf(s.out, "%s %s. If you need a registry from it, write that under %s.\n", source, found.Problem, key)
			continue
		}
		fmt.Fprintf(s.out, "%s names the %s registry %s.\n", source, found.Kind, found.URL)
		if mirror.URL != "" {
			fmt.Fprintf(s.out, "  It is left out, since %s holds one registry.\n", key)
			continue
		}
		yes, err := talk.confirm(ctx, "Install packages from it?", "yes")
		if err != nil {
			return err
		}
		if !yes {
			continue
		}
		*mirror = config.Mirror{URL: found.URL, TokenEnv: found.TokenEnv, KeepPublic: found.KeepPublic, Scopes: found.Scopes}
		fmt.Fprintf(s.out, "  It becomes %s.\n", key)
		if len(found.Scopes) > 0 {
			fmt.Fprintf(s.out, "  Packages of %s come from it.\n", strings.Join(found.Scopes, " and "))
		} else if found.KeepPublic {
			fmt.Fprintln(s.out, "  The public registry stays in use, so a repository has to name this one in its own files, or private names are looked up in public.")
		}
		if found.TokenEnv != "" {
			fmt.Fprintf(s.out, "  Its credential is not copied. Give factory the token, or user:password, in %s.\n", found.TokenEnv)
		}
	}
	return nil
}
