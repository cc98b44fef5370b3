package cmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
)

// UsageError says that the command line itself is wrong.
type UsageError struct{ error }

func (e *UsageError) Unwrap() error { return e.error }

func usageError(cmd *cobra.Command, err error) error {
	explained := advice.On(err)
	unknown, isUnknownFlag := errors.AsType[*pflag.NotExistError](err)
	if isGroup(cmd) && cmd.Flags().NArg() > 0 {
		// The flag belongs to a subcommand that was misspelled before it.
		return unknownCommand(cmd, cmd.Flags().Arg(0))
	}
	if isUnknownFlag && unknown.GetSpecifiedShortnames() == "" {
		var flags []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				flags = append(flags, "--"+flag.Name)
			}
		})
		explained.Detail(advice.DidYouMean("--"+unknown.GetSpecifiedName(), flags))
	}
	return withHelp(cmd, explained)
}

func withHelp(cmd *cobra.Command, err *advice.Error) error {
	return &UsageError{err.Try("See how to use it.", cmd.CommandPath()+" --help")}
}

func usagef(cmd *cobra.Command, format string, args ...any) error {
	return usageError(cmd, fmt.Errorf(format, args...))
}

// positional accepts the named arguments, of which those in brackets are optional.
// It trims them, since a pasted name often brings a space or a carriage return.
func positional(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > len(names) {
			return usageError(cmd, advice.Errorf("unexpected argument %q", args[len(names)]).Detail(nearCommands(cmd, args[0]), optionalValueHint(cmd)))
		}
		for i, name := range names {
			if i < len(args) {
				args[i] = strings.TrimSpace(args[i])
			}
			if omitted := i >= len(args); (omitted && !strings.HasPrefix(name, "[")) || (!omitted && args[i] == "") {
				return usagef(cmd, "%s is missing", strings.Trim(name, "[]"))
			}
		}
		return nil
	}
}

// optionalValueHint explains the commonest cause of a stray argument.
func optionalValueHint(cmd *cobra.Command) (hint string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.NoOptDefVal != "" && flag.Value.Type() != "bool" {
			hint = fmt.Sprintf("a value for --%s needs an equals sign: --%s=VALUE", flag.Name, flag.Name)
		}
	})
	return hint
}

// argument returns an optional argument, or "".
func argument(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}

// exclusive rejects two flags that are given together.
func exclusive(cmd *cobra.Command, first, second string) error {
	if cmd.Flags().Changed(first) && cmd.Flags().Changed(second) {
		return usagef(cmd, "--%s and --%s cannot be combined", first, second)
	}
	return nil
}
