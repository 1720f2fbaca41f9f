package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// commit is set by the linker where Go cannot read it from the checkout.
var commit string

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
	return v
}

func (a *app) version() *cobra.Command {
	return a.printing(&cobra.Command{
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
