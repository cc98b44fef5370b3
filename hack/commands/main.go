// Command commands prints docs/commands.md from the command tree.
package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-operator/kubectl-operator/internal/cmd"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

const width = 120

const introduction = "# Commands\n\n" +
	"`make docs` generates this page from the commands' help. `olmv0` has the commands of OLM v0 once more. " +
	"With `EXPERIMENTAL_USE_OLMV1_APIS=on`, those of `olmv1` take their place at the top.\n\n" +
	"| Command | Purpose |\n|---|---|\n"

func main() { fmt.Print(page()) }

func page() string {
	_ = os.Unsetenv("EXPERIMENTAL_USE_OLMV1_APIS")
	root := cmd.NewRoot(ui.New(strings.NewReader(""), io.Discard, io.Discard))
	var index, sections strings.Builder
	for _, command := range documented(root) {
		if original := cmd.Original(command); original != command {
			fmt.Fprintf(&index, "| `%s` | The same as %s |\n", nameOf(command), link(original))
			continue
		}
		fmt.Fprintf(&index, "| %s | %s |\n", link(command), command.Short)
		sections.WriteString(section(command))
	}
	_, global, kubectl := cmd.FlagsOf(root)
	return introduction + index.String() + sections.String() +
		"\n## Flags of every command\n" + flagBlock(global) + "\n## Flags of kubectl\n" + flagBlock(kubectl)
}

// documented returns the commands that do more than hold others.
func documented(parent *cobra.Command) []*cobra.Command {
	var commands []*cobra.Command
	for _, command := range cmd.Subcommands(parent) {
		if command.Example != "" {
			commands = append(commands, command)
		}
		if command.Name() != "olmv0" {
			commands = append(commands, documented(command)...)
		}
	}
	return commands
}

func nameOf(command *cobra.Command) string {
	return strings.TrimPrefix(command.CommandPath(), command.Root().CommandPath()+" ")
}

func link(command *cobra.Command) string {
	return fmt.Sprintf("[`%s`](#%s)", nameOf(command), strings.ReplaceAll(nameOf(command), " ", "-"))
}

func section(command *cobra.Command) string {
	own, _, _ := cmd.FlagsOf(command)
	usage := command.CommandPath() + strings.TrimPrefix(command.Use, command.Name())
	examples := strings.ReplaceAll(strings.TrimPrefix(command.Example, "  "), "\n  ", "\n")
	return fmt.Sprintf("\n## %s\n\n`%s`\n\n%s\n\n```sh\n%s\n```\n%s",
		nameOf(command), usage, cmp.Or(command.Long, command.Short+"."), examples, flagBlock(own))
}

func flagBlock(flags *pflag.FlagSet) string {
	if !flags.HasAvailableFlags() {
		return ""
	}
	return "\n```text\n" + flags.FlagUsagesWrapped(width) + "```\n"
}
