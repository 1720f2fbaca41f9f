package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// The linker sets these, for builds in which Go does not read the checkout.
var release, commit string

type version struct {
	Version string `json:"version"`
	Commit  string `json:"commit"`
	Go      string `json:"go"`
}

func buildVersion() version {
	v := version{Version: "devel", Commit: commit, Go: runtime.Version()}
	if info, ok := debug.ReadBuildInfo(); ok {
		if info.Main.Version != "(devel)" {
			v.Version = cmp.Or(info.Main.Version, v.Version)
		}
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				v.Commit = cmp.Or(v.Commit, setting.Value)
			}
		}
	}
	v.Version = cmp.Or(release, v.Version)
	// `go install MODULE@latest` has no checkout, but an untagged version ends in its commit.
	if match := regexp.MustCompile(`\d{14}-([0-9a-f]{12})$`).FindStringSubmatch(v.Version); match != nil {
		v.Commit = cmp.Or(v.Commit, match[1])
	}
	return v
}

func (a *app) version() *cobra.Command {
	return a.withJSONFlag(&cobra.Command{
		Use:   "version",
		Short: "Print the version and the commit",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return output(a, buildVersion(), func(v version) string {
				return fmt.Sprintf("factory %s, commit %s, %s\n", v.Version, cmp.Or(v.Commit, "unknown"), v.Go)
			})
		},
	})
}
