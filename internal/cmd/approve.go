package cmd

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

func newApprove(env *env) *cobra.Command {
	var request olmv0.ApproveRequest
	var allNamespaces, noHeaders bool
	change := change{failure: "failed to approve"}

	cmd := &cobra.Command{
		Use:   "approve [PACKAGE]",
		Short: "Check and approve the one InstallPlan that an operator waits for",
		Long: `Check and approve the one InstallPlan that an operator waits for.

With --version it approves that version and no other, and does nothing once that
version is installed, so a GitOps hook can run it on every sync. Without a
package it lists what is waiting.`,
		Example: `  # What is waiting?
  kubectl operator approve

  # In a sync hook, after a Subscription with Manual approval and a startingCSV
  kubectl operator approve cert-manager --version 1.4.0`,
		Args: positional("[PACKAGE]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Package, request.Wait = argument(args, 0), change.wait
			switch {
			case request.Package == "" && !request.Version.IsZero():
				return usagef(cmd, "--version needs a PACKAGE")
			case request.Package == "":
				return listWaiting(cmd, env, allNamespaces, ui.Output{Format: change.format, NoHeaders: noHeaders})
			case allNamespaces:
				return usagef(cmd, "--all-namespaces only lists; to approve, name the namespace with -n")
			}
			return change.run(cmd, env, planning(olmv0.PlanApprove, request))
		},
	}
	bindVersion(cmd.Flags(), &request.Version, "Approve only this version")
	bindAllNamespaces(cmd.Flags(), &allNamespaces)
	bindNoHeaders(cmd.Flags(), &noHeaders)
	bindApprovalRules(cmd, &request.Rules)
	change.bind(cmd)
	return cmd
}

func listWaiting(cmd *cobra.Command, env *env, allNamespaces bool, output ui.Output) error {
	type row = olmv0.Waiting
	return env.onCluster(cmd, func(ctx context.Context, cluster *kube.Cluster) error {
		namespace := namespaceOrAll(cluster, allNamespaces)
		waiting, err := olmv0.ListWaiting(ctx, cluster, namespace)
		if err != nil {
			return err
		}
		return ui.List(env.ui, output, ui.Listing[row]{
			Items: waiting, Namespace: namespace, Name: func(r row) string { return r.Package },
			Columns: []ui.Column[row]{
				{Header: "PACKAGE", Cell: func(r row) string { return r.Package }},
				{Header: "NAMESPACE", Cell: func(r row) string { return r.Namespace }, Hidden: !allNamespaces},
				{Header: "INSTALLED CSV", Cell: func(r row) string { return cmp.Or(r.InstalledCSV, ui.None) }},
				{Header: "WAITING CSV", Cell: func(r row) string { return r.CSV }},
				{Header: "INSTALLPLAN", Cell: func(r row) string { return r.InstallPlan }},
				{Header: "ALSO MOVES", Cell: func(r row) string { return cmp.Or(strings.Join(r.AlsoMoves, ","), ui.None) }},
				{Header: "AGE", Cell: func(r row) string { return ui.Age(r.Created) }},
				{Header: "STALE", Cell: func(r row) string { return cmp.Or(r.Stale, ui.None) }},
			},
		})
	})
}
