package cmd

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
)

func newGroup(name, purpose string, commands ...*cobra.Command) *cobra.Command {
	group := asGroup(&cobra.Command{Use: name, Short: purpose})
	group.AddCommand(commands...)
	return group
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

// addHeading adds commands that help lists under a title.
func addHeading(parent *cobra.Command, title string, commands ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		parent.AddCommand(command)
	}
}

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
