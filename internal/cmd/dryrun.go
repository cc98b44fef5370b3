package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

type dryRun string

const (
	dryRunNone   dryRun = "none"
	dryRunClient dryRun = "client"
	dryRunServer dryRun = "server"
	// dryRunAll is the API server's own word for dryRunServer.
	dryRunAll = "All"
)

func bindDryRun(flags *pflag.FlagSet, target *dryRun, usage string) {
	*target = dryRunNone
	value := choice(target, dryRunNone, dryRunClient, dryRunServer)
	set := value.set
	value.set = func(text string) error {
		if strings.EqualFold(text, dryRunAll) {
			text = string(dryRunServer)
		}
		return set(text)
	}
	flags.VarPF(value, "dry-run", "", usage).NoOptDefVal = string(dryRunClient)
}

// joinDryRun lets "--dry-run All" do without the equals sign that an optional
// value needs. No object can be named All, so it is never an argument.
func joinDryRun(args []string) []string {
	for i := range len(args) - 1 {
		if args[i] == "--dry-run" && args[i+1] == dryRunAll {
			return slices.Concat(args[:i], []string{"--dry-run=" + dryRunAll}, args[i+2:])
		}
	}
	return args
}
