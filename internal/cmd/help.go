package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

const helpWidth = 120

func newHelp() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND...]",
		Short:   "Show how to use a command",
		Example: "  kubectl operator help install",
		ValidArgsFunction: func(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
			var names []string
			if topic, rest, _ := cmd.Root().Find(args); len(rest) == 0 {
				names = slices.DeleteFunc(commandNames(topic), func(name string) bool { return !strings.HasPrefix(name, word) })
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			topic, rest, _ := cmd.Root().Find(args)
			if len(rest) > 0 && isGroup(topic) {
				return unknownCommand(topic, rest[0])
			}
			return topic.Help()
		},
	}
}

// Subcommands returns the commands that a command's help lists, in its order.
func Subcommands(cmd *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(cmd.Commands()), func(sub *cobra.Command) bool { return sub.Hidden })
}

func commandNames(cmd *cobra.Command) []string {
	var names []string
	for _, sub := range Subcommands(cmd) {
		names = append(names, sub.Name())
	}
	return names
}

func printHelp(cmd *cobra.Command, _ []string) {
	var text strings.Builder
	section := func(title, body string) {
		if body = strings.TrimRight(body, "\n"); body != "" {
			fmt.Fprintf(&text, "\n%s:\n%s\n", title, body)
		}
	}
	text.WriteString(cmp.Or(cmd.Long, cmd.Short+".") + "\n")
	section("Usage", usageLines(cmd))
	if len(cmd.Aliases) > 0 {
		section("Also spelled", "  "+strings.Join(cmd.Aliases, ", "))
	}
	for _, group := range cmd.Groups() {
		section(group.ID, commandList(cmd, group.ID))
	}
	if len(cmd.Groups()) > 0 {
		section("Other", commandList(cmd, ""))
	} else {
		section("Commands", commandList(cmd, ""))
	}
	section("Examples", Examples(cmd))
	own, global, kubectl := FlagsOf(cmd)
	section("Flags", own.FlagUsagesWrapped(helpWidth))
	section("Flags of every command", global.FlagUsagesWrapped(helpWidth))
	section("Flags of kubectl", kubectlUsages(kubectl))
	_, _ = fmt.Fprint(cmd.OutOrStdout(), text.String())
}

func usageLines(cmd *cobra.Command) string {
	var lines string
	if !isGroup(cmd) {
		lines = "  " + cmd.CommandPath() + strings.TrimPrefix(cmd.Use, cmd.Name()) + " [flags]\n"
	}
	if cmd.HasAvailableSubCommands() {
		lines += "  " + cmd.CommandPath() + " COMMAND [--help]\n"
	}
	return lines
}

func commandList(cmd *cobra.Command, group string) string {
	var list strings.Builder
	for _, sub := range Subcommands(cmd) {
		if sub.GroupID == group {
			fmt.Fprintf(&list, "  %-*s  %s\n", sub.NamePadding(), sub.Name(), sub.Short)
		}
	}
	return list.String()
}

// Examples returns those of a command's help. A group borrows one from each subcommand, or from each heading if it has some.
func Examples(cmd *cobra.Command) string {
	if cmd.Example != "" {
		if path := cmd.Root().CommandPath(); strings.HasPrefix(cmd.CommandPath(), path+" olmv0 ") {
			return strings.ReplaceAll(cmd.Example, path+" ", path+" olmv0 ")
		}
		return cmd.Example
	}
	var borrowed []string
	headings := map[string]bool{}
	for _, sub := range Subcommands(cmd) {
		if len(cmd.Groups()) > 0 && headings[sub.GroupID] {
			continue
		}
		headings[sub.GroupID] = true
		for line := range strings.Lines(Examples(sub)) {
			if strings.HasPrefix(line, "  kubectl ") {
				borrowed = append(borrowed, strings.TrimRight(line, "\n"))
				break
			}
		}
	}
	return strings.Join(borrowed, "\n")
}

// FlagsOf sorts a command's flags into its own, those of every command, and kubectl's.
func FlagsOf(cmd *cobra.Command) (own, global, kubectl *pflag.FlagSet) {
	own, global, kubectl = &pflag.FlagSet{SortFlags: true}, &pflag.FlagSet{SortFlags: true}, &pflag.FlagSet{SortFlags: true}
	eachFlag(cmd, func(flag *pflag.Flag) {
		switch {
		case flag.Name == "help":
		case kube.IsKubectlFlag(flag):
			kubectl.AddFlag(flag)
		case cmd.Root().PersistentFlags().Lookup(flag.Name) == flag:
			global.AddFlag(flag)
		default:
			own.AddFlag(flag)
		}
	})
	return own, global, kubectl
}

// kubectlUsages only names the rarer flags, which would push a command's own off the screen.
func kubectlUsages(flags *pflag.FlagSet) string {
	everyday := &pflag.FlagSet{SortFlags: true}
	var rare []string
	flags.VisitAll(func(flag *pflag.Flag) {
		if slices.Contains([]string{"namespace", "context", "kubeconfig"}, flag.Name) {
			everyday.AddFlag(flag)
		} else {
			rare = append(rare, "--"+flag.Name)
		}
	})
	rest := wordwrap.WrapString("And, as \"kubectl options\" describes them: "+strings.Join(rare, ", "), helpWidth-2)
	return everyday.FlagUsagesWrapped(helpWidth) + "  " + strings.ReplaceAll(rest, "\n", "\n  ")
}
