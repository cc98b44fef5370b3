package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

// ErrFaultFound says that debug has printed a finding of error level.
var ErrFaultFound = errors.New("found a fault")

// largestSnapshot is far above that of a cluster with a thousand operators.
const largestSnapshot = 256 << 20

// debugger holds the flags of debug.
type debugger struct {
	*env
	request    olmv0.DebugRequest
	rules      olmv0.Rules
	format     ui.Format
	where      contexts
	save, from string
	fix, yes   bool
	dryRun     dryRun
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
		RunE: func(cmd *cobra.Command, args []string) error {
			d.request.Package = argument(args, 0)
			if err := d.checkFlags(cmd); err != nil {
				return err
			}
			if d.where.given() {
				return d.examineContexts(cmd, func(ctx context.Context, cluster *kube.Cluster) (diagnose.Diagnosis, error) {
					snapshot, err := d.request.Take(ctx, cluster)
					if err != nil {
						return diagnose.Diagnosis{}, d.pointToV1(ctx, cluster, err)
					}
					return d.request.Examine(snapshot), nil
				})
			}
			if d.from != "" {
				return d.replay(cmd)
			}
			return env.onCluster(cmd, d.examine)
		},
	}
	flags := cmd.Flags()
	d.bindReading(flags)
	d.where.bind(cmd)
	flags.BoolVar(&d.fix, "fix", false, "Carry out the repairs that lose no data, and check the result")
	flags.BoolVarP(&d.yes, "yes", "y", false, "With --fix, consent without a prompt")
	bindDryRun(flags, &d.dryRun, "With --fix, show the repairs and change nothing; server also submits them for validation")
	bindApprovalRules(cmd, &d.rules)
	return cmd
}

// bindReading binds the flags that are the same for both versions of OLM.
func (d *debugger) bindReading(flags *pflag.FlagSet) {
	flags.BoolVarP(&d.request.AllNamespaces, "all-namespaces", "A", false, "Examine the whole cluster")
	bindFormat(flags, &d.format)
	flags.StringVar(&d.save, "save", "", "Also write the snapshot to this `file`, without Secrets or environment values")
	flags.StringVar(&d.from, "from", "", "Examine a saved snapshot `file` instead of a cluster; - reads standard input")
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

func (d *debugger) replay(cmd *cobra.Command) error {
	text, err := readUpTo(cmd, d.from, largestSnapshot)
	if err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	snapshot, err := diagnose.Decode(text)
	var report diagnose.Diagnosis
	if err == nil {
		report, err = d.examineSaved(cmd, snapshot)
	}
	if err != nil {
		return fmt.Errorf("--from %s: %w", d.from, err)
	}
	d.ui.Noticef("The snapshot was taken at %s.", snapshot.Taken.UTC().Format(time.RFC3339))
	return d.conclude(report, nil)
}

// examineSaved goes by the version of OLM that the snapshot is of, whichever command was given it.
func (d *debugger) examineSaved(cmd *cobra.Command, snapshot *diagnose.Snapshot) (report diagnose.Diagnosis, err error) {
	if snapshot.V1 != nil {
		if snapshot, err = d.v1Request(cmd).Narrow(snapshot); err == nil {
			report = diagnose.Examine(snapshot)
		}
	} else if snapshot, err = d.request.Narrow(snapshot, givenNamespace(cmd)); err == nil {
		report = d.request.Examine(snapshot)
	}
	return report, err
}

func (d *debugger) examine(ctx context.Context, cluster *kube.Cluster) error {
	snapshot, err := d.request.Take(ctx, cluster)
	if err != nil {
		return d.pointToV1(ctx, cluster, err)
	}
	if err := d.saveSnapshot(snapshot); err != nil {
		return err
	}
	report := d.request.Examine(snapshot)
	if !d.fix {
		return d.conclude(report, nil)
	}
	return d.repair(ctx, cluster, report)
}

func (d *debugger) saveSnapshot(snapshot *diagnose.Snapshot) error {
	if d.save == "" {
		return nil
	}
	text, err := diagnose.Encode(snapshot)
	if err == nil {
		err = os.WriteFile(d.save, text, 0o600)
	}
	if err != nil {
		return fmt.Errorf("--save: %w", err)
	}
	d.ui.Noticef("Saved the snapshot to %s.", d.save)
	return nil
}

// conclude prints the report, and lets the exit code follow it.
func (d *debugger) conclude(report diagnose.Diagnosis, repairs []string) error {
	if err := d.ui.Diagnosis(d.format, report, repairs); err != nil || !report.Faulty() {
		return err
	}
	return ErrFaultFound
}
