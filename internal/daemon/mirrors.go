package daemon

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/mirrors"
	"github.com/atelier-works/factory/internal/work"
)

// mirrors joins sandbox.mirrors to their credentials, and has the parts of those masked.
func (o Options) mirrors() (all []mirrors.Mirror, err error) {
	set := o.Config.Sandbox.Mirrors.InUse()
	for _, key := range slices.Sorted(maps.Keys(set)) {
		setting := set[key]
		m := mirrors.Mirror{
			Kind: mirrors.Kind(key), Token: o.Secrets.Named[setting.TokenEnv], TokenEnv: setting.TokenEnv,
			KeepPublic: setting.KeepPublic, Scopes: setting.Scopes,
		}
		if m.URL, err = url.Parse(setting.URL); err != nil {
			return nil, fmt.Errorf("sandbox.mirrors.%s.url: %w", key, err)
		}
		// Sent as it is, such a token would look like an outage or like one that was revoked.
		if token := m.Token.Reveal(); strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' && !strings.Contains(token, ":") }) ||
			strings.IndexAny(token, `"'`) == 0 {
			return nil, work.WithRemedy(&SetupError{m.TokenEnv + " holds a line break, quotes or an unusual character"},
				"set it to the token, or to user:password, alone and on one line")
		}
		o.Masker.Add(m.Secrets()...)
		all = append(all, m)
	}
	return all, nil
}
