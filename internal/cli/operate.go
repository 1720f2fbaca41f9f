package cli

import "github.com/spf13/cobra"

func (a *app) operateCommands() []*cobra.Command {
	return []*cobra.Command{a.submit(), a.holds(), a.hold(), a.release(), a.schedules(), a.costs()}
}
