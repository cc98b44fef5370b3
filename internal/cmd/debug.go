package cmd

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

// ErrFaultFound says that debug has printed a finding of error level.
var ErrFaultFound = errors.New("found a fault")

// debugger holds the argument and the flags of debug.
type debugger struct {
	*env
	// name is that of a package or an extension, or empty.
	name          string
	allNamespaces bool
	rules         olmv0.Rules
	format        ui.Format
	where         contexts
	save, from    string
	fix, yes      bool
	dryRun        dryRun
}

func newDebug(env *env) *cobra.Command {
	d := &debugger{env: env}
	cmd := &cobra.Command{
		Use:   "debug [PACKAGE]",
		Short: "Find out why an operator is stuck, and repair it",
		Long: `Find out why an operator is stuck, and repair it.

It examines one operator, wherever that is installed, or else a namespace, or
with -A the cluster. The root cause comes first, with its consequences under it.
The exit code is 3 if it finds an error.`,
		Example: `  # Why is it stuck?
  kubectl operator debug cert-manager

  # Repair what can be repaired without losing data
  kubectl operator debug cert-manager --fix

  # Save the cluster's state for a support case, and read it elsewhere
  kubectl operator debug -A --save snapshot.json
  kubectl operator debug --from snapshot.json

  # Every cluster in the kubeconfig
  kubectl operator debug -A --all-contexts`,
		Args: positional("[PACKAGE]"),
		RunE: func(cmd *cobra.Command, args []string) error { return d.run(cmd, args, d.v0Examiner) },
	}
	d.bind(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&d.fix, "fix", false, "Carry out the repairs that lose no data, and check the result")
	flags.BoolVarP(&d.yes, "yes", "y", false, "With --fix, consent without a prompt")
	bindDryRun(flags, &d.dryRun, "With --fix, show the repairs and change nothing; server also submits them for validation")
	bindApprovalRules(cmd, &d.rules)
	return cmd
}

func newV1Debug(env *env) *cobra.Command {
	d := &debugger{env: env, dryRun: dryRunNone}
	cmd := &cobra.Command{
		Use:   "debug [PACKAGE|EXTENSION]",
		Short: "Find out why an extension is stuck",
		Long: `Find out why an extension is stuck.

It examines one extension, or with -n those that install into a namespace, or
else all, together with their catalogs and OLM v1 itself. The root cause comes
first, with its consequences under it. The exit code is 3 if it finds an error.`,
		Example: `  # Why is it stuck?
  kubectl operator olmv1 debug cert-manager

  # Save the cluster's state for a support case, and read it elsewhere
  kubectl operator olmv1 debug --save snapshot.json
  kubectl operator olmv1 debug --from snapshot.json`,
		Args: positional("[PACKAGE|EXTENSION]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if d.fix {
				return &UsageError{advice.Errorf("--fix has no repairs for OLM v1, which keeps retrying by itself").
					Try("Leave it out. Each finding names the command that removes its cause.")}
			}
			return d.run(cmd, args, d.v1Examiner)
		},
	}
	d.bind(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&d.fix, "fix", false, "")
	flags.BoolVarP(&d.yes, "yes", "y", false, "")
	flags.Lookup("fix").Hidden, flags.Lookup("yes").Hidden = true, true
	return cmd
}

// bind adds the flags that are the same for both versions of OLM.
func (d *debugger) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVarP(&d.allNamespaces, "all-namespaces", "A", false, "Examine the whole cluster")
	bindFormat(flags, &d.format)
	flags.StringVar(&d.save, "save", "", "Also write the snapshot to this `file`, without Secrets or environment values")
	flags.StringVar(&d.from, "from", "", "Examine a saved snapshot `file` instead of a cluster; - reads standard input")
	d.where.bind(cmd)
}

func (d *debugger) checkFlags(cmd *cobra.Command) error {
	switch changed := cmd.Flags().Changed; {
	case changed("from") && d.from == "":
		return usagef(cmd, "--from needs the name of a file")
	case changed("save") && (d.save == "" || d.save == "-"):
		return usagef(cmd, "--save needs the name of a file")
	case !d.fix && (d.yes || d.dryRun != dryRunNone):
		return usagef(cmd, "--yes and --dry-run go with --fix")
	default:
		return cmp.Or(exclusive(cmd, "from", "fix"), exclusive(cmd, "from", "save"))
	}
}

func (d *debugger) run(cmd *cobra.Command, args []string, examinerFor func(*cobra.Command) examiner) error {
	d.name = argument(args, 0)
	if err := d.checkFlags(cmd); err != nil {
		return err
	}
	switch {
	case d.where.given():
		return d.examineContexts(cmd, examinerFor(cmd))
	case d.from != "":
		return d.replay(cmd)
	default:
		return d.examineCluster(cmd, examinerFor(cmd))
	}
}

func (d *debugger) examineCluster(cmd *cobra.Command, examiner examiner) error {
	return d.onCluster(cmd, func(ctx context.Context, cluster *kube.Cluster) error {
		snapshot, err := examiner.take(ctx, cluster)
		if err != nil {
			return err
		}
		if err := d.saveSnapshot(snapshot); err != nil {
			return err
		}
		if d.fix {
			return d.repair(ctx, cluster, examiner, examiner.examine(snapshot))
		}
		return d.conclude(examiner.examine(snapshot), nil)
	})
}

// examineContexts reports on several clusters. One that could not be examined outweighs a fault in another.
func (d *debugger) examineContexts(cmd *cobra.Command, examiner examiner) error {
	names, err := d.where.choose(cmd, d.env, "fix", "save", "from")
	if err != nil {
		return err
	}
	var faulty atomic.Bool
	merger := ui.MergeDiagnoses(d.ui, d.format, func(name string) *ui.UI { return d.forContext(name).ui })
	err = askAll(cmd, d.env, names, merger, func(ctx context.Context, _ *ui.UI, cluster *kube.Cluster) (diagnose.Diagnosis, error) {
		snapshot, err := examiner.take(ctx, cluster)
		if err != nil {
			return diagnose.Diagnosis{}, err
		}
		report := examiner.examine(snapshot)
		if report.Faulty() {
			faulty.Store(true)
		}
		return report, nil
	})
	if err == nil && faulty.Load() {
		return ErrFaultFound
	}
	return err
}

// conclude prints the report, and lets the exit code follow it.
func (d *debugger) conclude(report diagnose.Diagnosis, repairs []string) error {
	if err := d.ui.Diagnosis(d.format, report, repairs); err != nil || !report.Faulty() {
		return err
	}
	return ErrFaultFound
}
