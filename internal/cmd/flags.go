package cmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// bindVersion refuses an empty value, since an unset shell variable must not lift a limit.
func bindVersion(flags *pflag.FlagSet, target *graph.Selector, usage string) {
	flags.VarP(parsed(target, "version", func(text string) (graph.Selector, error) {
		if text == "" {
			return graph.Selector{}, errors.New("it is empty")
		}
		return graph.ParseSelector(text)
	}), "version", "v", usage)
}

func bindApproval(flags *pflag.FlagSet, target *v1alpha1.Approval, usage string) {
	flags.VarP(choice(target, v1alpha1.ApprovalManual, v1alpha1.ApprovalAutomatic), "approval", "a", usage)
}

func bindAllNamespaces(flags *pflag.FlagSet, target *bool) {
	flags.BoolVarP(target, "all-namespaces", "A", false, "List across all namespaces")
}

func bindSkipPreflight(flags *pflag.FlagSet, target *check.Overrides) {
	checks := strings.ReplaceAll(check.Overrides(check.Preflight()).String(), ",", ", ")
	flags.VarPF(repeated(target, "checks", check.ParseOverrides), "skip-preflight", "",
		"Go on although these checks fail: "+checks).NoOptDefVal = "all"
}

// bindApprovalRules adds the flags of every command that approves InstallPlans.
func bindApprovalRules(cmd *cobra.Command, rules *olmv0.Rules) {
	cmd.Flags().Var(commaList(&rules.AlsoUpgrade, "packages"), "also-upgrade", "Other operators that may move in the same InstallPlan")
	bindSkipPreflight(cmd.Flags(), &rules.SkipPreflight)
}

// bindLabels binds --labels, which may be given again. An empty value is kept, to remove its label.
func bindLabels(flags *pflag.FlagSet, target *map[string]string) {
	flags.Var(&flagValue{kind: "key=value,...", set: func(text string) error {
		if *target == nil {
			*target = map[string]string{}
		}
		for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
			key, value, hasValue := strings.Cut(pair, "=")
			key, value = strings.TrimSpace(key), strings.TrimSpace(value)
			if !hasValue {
				return fmt.Errorf("write %s=VALUE, or %[1]s= to remove the label", key)
			}
			if faults := append(validation.IsQualifiedName(key), validation.IsValidLabelValue(value)...); len(faults) > 0 {
				return fmt.Errorf("%q is not a label: %s", pair, faults[0])
			}
			(*target)[key] = value
		}
		return nil
	}}, "labels", "Labels to set; an empty value removes one")
}

func bindFormat(flags *pflag.FlagSet, format *ui.Format) {
	flags.VarP(format, "output", "o", "Output format: "+ui.Formats)
}

func bindOutput(cmd *cobra.Command, output *ui.Output) {
	bindFormat(cmd.Flags(), &output.Format)
	bindNoHeaders(cmd.Flags(), &output.NoHeaders)
}

func bindNoHeaders(flags *pflag.FlagSet, target *bool) {
	flags.BoolVar(target, "no-headers", false, "Leave out the table's header")
}

// hiddenAlias keeps an old name of a flag working. Giving it counts as giving the flag.
func hiddenAlias(flags *pflag.FlagSet, alias, name string) {
	original := flags.Lookup(name)
	flag, value := *original, original.Value
	flag.Name, flag.Shorthand, flag.Hidden = alias, "", true
	flag.Value = &flagValue{kind: value.Type(), set: func(text string) error {
		original.Changed = true
		return value.Set(text)
	}}
	flags.AddFlag(&flag)
}
