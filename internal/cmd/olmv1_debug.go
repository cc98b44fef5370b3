package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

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
			d.request.Package = argument(args, 0)
			if d.fix {
				return &UsageError{advice.Errorf("--fix has no repairs for OLM v1, which keeps retrying by itself").
					Try("Leave it out. Each finding names the command that removes its cause.")}
			}
			if err := d.checkFlags(cmd); err != nil {
				return err
			}
			request := d.v1Request(cmd)
			if d.where.given() {
				return d.examineContexts(cmd, func(ctx context.Context, cluster *kube.Cluster) (diagnose.Diagnosis, error) {
					snapshot, err := request.Take(ctx, cluster)
					if err != nil {
						return diagnose.Diagnosis{}, err
					}
					return diagnose.Examine(snapshot), nil
				})
			}
			if d.from != "" {
				return d.replay(cmd)
			}
			return env.onCluster(cmd, func(ctx context.Context, cluster *kube.Cluster) error {
				snapshot, err := request.Take(ctx, cluster)
				if err != nil {
					return err
				}
				if err := d.saveSnapshot(snapshot); err != nil {
					return err
				}
				return d.conclude(diagnose.Examine(snapshot), nil)
			})
		},
	}
	flags := cmd.Flags()
	d.bindReading(flags)
	d.where.bind(cmd)
	flags.BoolVar(&d.fix, "fix", false, "")
	flags.BoolVarP(&d.yes, "yes", "y", false, "")
	flags.Lookup("fix").Hidden, flags.Lookup("yes").Hidden = true, true
	return cmd
}

// v1Request ignores the context's namespace, since extensions belong to none.
func (d *debugger) v1Request(cmd *cobra.Command) olmv1.DebugRequest {
	if d.request.AllNamespaces {
		return olmv1.DebugRequest{Name: d.request.Package}
	}
	return olmv1.DebugRequest{Name: d.request.Package, Namespace: givenNamespace(cmd)}
}

func givenNamespace(cmd *cobra.Command) string {
	return strings.TrimSpace(cmd.Flag("namespace").Value.String())
}

// pointToV1 adds to OLM v0's failure to find a package, if that is an extension.
func (d *debugger) pointToV1(ctx context.Context, cluster *kube.Cluster, err error) error {
	name := d.request.Package
	if name == "" || !(olmv1.DebugRequest{Name: name}).Finds(ctx, cluster) {
		return err
	}
	return advice.On(err).Try("OLM v1 manages an operator of that name. Examine that.", advice.Plugin("olmv1", "debug", name))
}
