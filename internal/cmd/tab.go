package cmd

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-operator/kubectl-operator/internal/action/complete"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
)

// Arguments returns what the root command should run for a process's arguments,
// and whether that is a shell's request for completions.
func Arguments(argv []string) (args []string, completing bool) {
	args = argv[1:]
	if complete.IsCompleter(argv[0]) {
		if len(args) == 0 {
			args = []string{""}
		}
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	return joinDryRun(args), len(args) > 0 && (args[0] == cobra.ShellCompRequestCmd || args[0] == cobra.ShellCompNoDescRequestCmd)
}

// tab answers one press of the Tab key.
type tab struct {
	*env
	// typed holds the values of the flags on the line.
	typed map[string][]string
}

// prepareTab gives completions to the one command that a request is about, so that no other run pays for them.
func (e *env) prepareTab(request *cobra.Command, words []string) {
	if request.Name() != cobra.ShellCompRequestCmd {
		return
	}
	cmd, _, err := request.Root().Find(words[:len(words)-1])
	if err != nil {
		return
	}
	t := &tab{env: e, typed: map[string][]string{}}
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = t.completeArgument
	}
	eachFlag(cmd, func(flag *pflag.Flag) {
		source, _ := flagSource(cmd, flag)
		// It fails only if the command brought a completion of its own.
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, t.completeWith(source))
		flag.Value = &noted{Value: flag.Value, note: func(text string) { t.typed[flag.Name] = append(t.typed[flag.Name], text) }}
	})
}

func eachFlag(cmd *cobra.Command, visit func(*pflag.Flag)) {
	cmd.LocalFlags().VisitAll(visit)
	cmd.InheritedFlags().VisitAll(visit)
}

// noted is a flag on a line that is still being typed, where a wrong value is no reason to stop.
type noted struct {
	pflag.Value
	note func(string)
}

func (n *noted) Set(text string) error {
	text, _ = expandHome(strings.TrimSpace(text))
	n.note(text)
	_ = n.Value.Set(text)
	return nil
}

var argumentName = regexp.MustCompile(`^[(\[]*([A-Z][A-Z_]*)`)

// argumentNames reads a command's arguments from its usage line.
func argumentNames(cmd *cobra.Command) []string {
	var names []string
	words := strings.Fields(cmd.Use)
	for i, word := range words[1:] {
		isFlagValue := strings.HasPrefix(strings.TrimLeft(words[i], "(["), "-") && !strings.ContainsAny(words[i], ")]")
		if match := argumentName.FindStringSubmatch(word); match != nil && !isFlagValue {
			names = append(names, match[1])
		}
	}
	return names
}

func (t *tab) completeArgument(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
	source := nothing
	if name := argument(argumentNames(cmd), len(args)); name != "" {
		source, _ = sourceFor(cmd, name)
	}
	return t.completeWith(source)(cmd, args, word)
}

func (t *tab) completeWith(source complete.Source) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
		if source == nil {
			return nil, cobra.ShellCompDirectiveDefault
		}
		words := complete.Suggest(cmd.Context(), source, t.line(cmd, args, word))
		directive := cobra.ShellCompDirectiveNoFileComp
		if len(words) > 1 && !slices.IsSorted(words) {
			directive |= cobra.ShellCompDirectiveKeepOrder
		}
		if len(words) == 1 && strings.HasSuffix(words[0], "=") {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		return words, directive
	}
}

func (t *tab) line(cmd *cobra.Command, args []string, word string) complete.Line {
	named := func(name string) string {
		if i := slices.Index(argumentNames(cmd), name); i >= 0 {
			return argument(args, i)
		}
		return ""
	}
	connection := t.connection
	if first, _, _ := strings.Cut(t.last("contexts"), ","); first != "" {
		connection = connection.ForContext(first)
	}
	line := complete.Line{
		Connection: connection, Word: word,
		Package: cmp.Or(named("PACKAGE"), t.last("package-name"), t.last("package")), Name: named("NAME"),
		CatalogSelector: cmp.Or(t.last("catalog-selector"), t.last("selector")), CatalogdNamespace: t.last("catalogd-namespace"),
		FromCatalog: t.last("from-catalog"),
	}
	for _, list := range slices.Concat(t.typed["channel"], t.typed["channels"]) {
		line.Channels = append(line.Channels, strings.FieldsFunc(list, func(r rune) bool { return r == ',' })...)
	}
	line.Catalog, _ = catalog.ParseRef(t.last("catalog"))
	line.AllNamespaces, _ = strconv.ParseBool(t.last("all-namespaces"))
	return line
}

// last returns the value that a flag was last given, or "".
func (t *tab) last(flag string) string {
	if values := t.typed[flag]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}
