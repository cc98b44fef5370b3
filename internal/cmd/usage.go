package cmd

import (
	"cmp"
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

// asGroup makes a command show its help when called bare, and reject an unknown subcommand.
func asGroup(group *cobra.Command) *cobra.Command {
	group.Args = cobra.ArbitraryArgs
	if group.Annotations == nil {
		group.Annotations = map[string]string{}
	}
	group.Annotations[groupAnnotation] = "true"
	// Cobra's own --help would answer for a subcommand that does not exist.
	help := &flagValue{kind: "bool", shown: "false"}
	help.set = func(text string) error {
		if group.Flags().NArg() > 0 {
			return errors.New("there is no such command")
		}
		help.shown = text
		return nil
	}
	group.Flags().VarPF(help, "help", "h", "Show how to use it").NoOptDefVal = "true"
	group.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		return unknownCommand(cmd, args[0])
	}
	return group
}

const groupAnnotation = "group"

// isGroup tells a mere group from a command that has subcommands and also takes arguments.
func isGroup(cmd *cobra.Command) bool { return cmd.Annotations[groupAnnotation] != "" }

func unknownCommand(group *cobra.Command, typed string) error {
	return withHelp(group, advice.Errorf("%q has no command %q", group.CommandPath(), typed).
		Detail(cmp.Or(nearCommands(group, typed), advice.List("commands", commandNames(group)))))
}

func nearCommands(parent *cobra.Command, typed string) string {
	parent.SuggestionsMinimumDistance = 2
	if near := parent.SuggestionsFor(typed); len(near) > 0 && typed != "" {
		return "did you mean " + strings.Join(near, " or ") + "?"
	}
	return ""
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
