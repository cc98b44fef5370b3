package cmd

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Undecided names the arguments and flags of a command for which no completion was chosen.
func Undecided(cmd *cobra.Command) (names []string) {
	for _, name := range argumentNames(cmd) {
		if _, decided := sourceFor(cmd, name); !decided && cmd.ValidArgsFunction == nil {
			names = append(names, cmd.CommandPath()+" "+name)
		}
	}
	eachFlag(cmd, func(flag *pflag.Flag) {
		if _, decided := flagSource(cmd, flag); !decided {
			names = append(names, cmd.CommandPath()+" --"+flag.Name)
		}
	})
	return names
}
