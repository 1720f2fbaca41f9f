package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/mirrors"
	"github.com/atelier-works/factory/internal/mirrors/survey"
)

// mirrors asks each mirror of the config, and names the operator's own settings that the config lacks.
func (e *exam) mirrors(ctx context.Context) {
	if box := e.spaces.Sandbox; box != nil {
		for _, m := range box.Mirrors() {
			e.note("mirrors", "", e.mirror(ctx, m))
		}
	}
	inUse := e.Config.Sandbox.Mirrors.InUse()
	for _, setting := range survey.Find(os.Getenv) {
		if verdict, unused := unusedSetting(setting, inUse[string(setting.Kind)]); unused {
			e.note("mirrors", "", verdict)
		}
	}
}

func (e *exam) mirror(ctx context.Context, m mirrors.Mirror) Verdict {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	err := e.spaces.Sandbox.CheckMirror(ctx, m)
	fault, named := errors.AsType[*mirrors.Fault](err)
	switch {
	case named && (fault.Code == mirrors.Empty || fault.Code == mirrors.Anonymous):
		return warning(fault.Message, fault.Next)
	case named:
		verdict := failed(fault.Message, fault.Next)
		if fault.Cause != nil {
			verdict.Output = e.Masker.Mask(fault.Cause.Error())
		}
		return verdict
	case err != nil:
		return failed(fmt.Sprintf("The %s mirror redirects, and %v.", m.Kind, err), "If that host is the mirror's own storage, allow it.")
	}
	answers := fmt.Sprintf("The %s mirror at %s answers.", m.Kind, m.URL)
	if m.Kind == mirrors.Go && !m.Token.IsZero() {
		return goPrivacy(answers, survey.GoSettings(os.Getenv))
	}
	return ok(answers)
}

// goPrivacy warns of settings with which Go would not take a private module from its mirror.
func goPrivacy(answers string, settings []string) Verdict {
	has := func(prefix string) bool {
		return slices.ContainsFunc(settings, func(pair string) bool { return strings.HasPrefix(pair, prefix) })
	}
	switch {
	case has("GOPRIVATE=") && !has("GONOPROXY="):
		return warning(answers+" Go fetches the modules in GOPRIVATE with git instead, for which a run has no credential.",
			"If the mirror has them, run `go env -w GONOPROXY=none` as the daemon's user.")
	case !has("GOPRIVATE=") && !has("GONOSUMDB=") && !has("GOSUMDB="):
		return warning(answers+" Go would look up the name of a private module in the public checksum database.",
			"Run `go env -w GONOSUMDB=your.domain` as the daemon's user, or set it in the repository's `env`.")
	}
	return ok(answers)
}

func unusedSetting(setting survey.Setting, inUse config.Mirror) (_ Verdict, unused bool) {
	key := "sandbox.mirrors." + string(setting.Kind)
	switch {
	case setting.Problem != "":
		return warning(setting.Source+" "+setting.Problem+".", "If repositories need a registry from it, write that under `"+key+"`."), inUse.URL == ""
	case inUse.URL != "":
		return warning(fmt.Sprintf("%s names the %s registry %s, but factory uses %s.", setting.Source, setting.Kind, setting.URL, inUse.URL),
			"If repositories need both, have one registry serve the other's packages too."), inUse.URL != setting.URL
	}
	entry := "url: " + setting.URL
	if setting.TokenEnv != "" {
		entry += ", token_env: " + setting.TokenEnv
	}
	if setting.KeepPublic {
		entry += ", keep_public: true"
	}
	if len(setting.Scopes) > 0 {
		entry += `, scopes: ["` + strings.Join(setting.Scopes, `", "`) + `"]`
	}
	return warning(fmt.Sprintf("%s names the %s registry %s, which is not among factory's mirrors.", setting.Source, setting.Kind, setting.URL),
		fmt.Sprintf("If repositories need it, set `%s` to `{%s}`. Otherwise installs may fail, or look private names up in public.", key, entry)), true
}
