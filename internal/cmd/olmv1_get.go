package cmd

import (
	"context"
	"fmt"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

func newV1GetExtension(env *env) *cobra.Command {
	type row = olmv1.Installed
	var request olmv1.ListRequest
	var output ui.Output

	cmd := &cobra.Command{
		Use:     "extension [NAME]",
		Aliases: []string{"extensions"},
		Short:   "List the extensions, and why any is failing",
		Example: `  kubectl operator olmv1 get extensions
  kubectl operator olmv1 get extension cockroachdb -o yaml`,
		Args: positional("[NAME]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name = argument(args, 0)
			return env.onCluster(cmd, func(ctx context.Context, cluster *kube.Cluster) error {
				installed, findings, err := olmv1.List(ctx, cluster, request)
				if err != nil {
					return err
				}
				env.ui.Note(findings...)
				objects := make([]*unstructured.Unstructured, len(installed))
				for i, each := range installed {
					objects[i] = each.Object
				}
				return ui.List(env.ui, output, ui.Listing[row]{
					Items: installed, Document: bareOrList(ocv1.GroupVersion.WithKind(ocv1.ClusterExtensionKind), objects),
					Name: func(r row) string { return ui.ObjectName(r.Object) },
					Columns: []ui.Column[row]{
						{Header: "NAME", Cell: func(r row) string { return r.Name }},
						{Header: "INSTALLED BUNDLE", Cell: func(r row) string { return r.Bundle }},
						{Header: "VERSION", Cell: func(r row) string { return r.Version }},
						{Header: "SOURCE TYPE", Cell: func(r row) string { return r.Extension.Spec.Source.SourceType }},
						{Header: "INSTALLED", Cell: func(r row) string { return statusOf(r.Extension.Status.Conditions, ocv1.TypeInstalled) }},
						{Header: "PROGRESSING", Cell: func(r row) string { return statusOf(r.Extension.Status.Conditions, ocv1.TypeProgressing) }},
						{Header: "AGE", Cell: func(r row) string { return ui.Age(r.Created) }},
						{Header: "PROBLEM", Cell: func(r row) string { return r.Problem }},
					},
				})
			})
		},
	}
	cmd.Flags().VarP(labelSelector(&request.Selector), "selector", "l", "List only those with these labels")
	bindOutput(cmd, &output)
	return cmd
}

func newV1GetCatalog(env *env) *cobra.Command {
	var output ui.Output
	selector := labels.Everything()

	cmd := &cobra.Command{
		Use:     "catalog [NAME]",
		Aliases: []string{"catalogs"},
		Short:   "List the catalogs, and whether they are served",
		Example: `  kubectl operator olmv1 get catalogs
  kubectl operator olmv1 get catalogs -l tier=gold -o wide`,
		Args: positional("[NAME]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return env.onCluster(cmd, func(ctx context.Context, cluster *kube.Cluster) error {
				catalogs, err := olmv1.GetCatalogs(ctx, cluster, argument(args, 0), selector)
				if err != nil {
					return err
				}
				var objects []*unstructured.Unstructured
				for _, stored := range catalogs {
					objects = append(objects, stored.Raw)
					env.ui.Note(stored.Troubles()...)
				}
				return ui.List(env.ui, output, ui.Listing[olmv1.StoredCatalog]{
					Items: catalogs, Columns: clusterCatalogColumns(), Document: bareOrList(olmv1.CatalogKind, objects),
					Name: func(stored olmv1.StoredCatalog) string { return ui.ObjectName(stored.Raw) },
				})
			})
		},
	}
	cmd.Flags().VarP(labelSelector(&selector), "selector", "l", "Show only those whose labels match, such as tier=gold")
	bindOutput(cmd, &output)
	return cmd
}

func clusterCatalogColumns() []ui.Column[olmv1.StoredCatalog] {
	type row = olmv1.StoredCatalog
	source := func(r row) ocv1.ImageSource {
		if r.Spec.Source.Image == nil {
			return ocv1.ImageSource{}
		}
		return *r.Spec.Source.Image
	}
	return []ui.Column[row]{
		{Header: "NAME", Cell: func(r row) string { return r.Name }},
		{Header: "AVAILABILITY", Cell: func(r row) string { return string(r.Spec.AvailabilityMode) }},
		{Header: "PRIORITY", Cell: func(r row) string { return fmt.Sprint(r.Spec.Priority) }},
		{Header: "LASTUNPACKED", Cell: func(r row) string {
			if r.Status.LastUnpacked == nil {
				return ""
			}
			return ui.Age(r.Status.LastUnpacked.Time)
		}},
		{Header: "SERVING", Cell: func(r row) string { return statusOf(r.Status.Conditions, ocv1.TypeServing) }},
		{Header: "AGE", Cell: func(r row) string { return ui.Age(r.CreationTimestamp.Time) }},
		{Header: "POLL", Wide: true, Cell: func(r row) string {
			if minutes := source(r).PollIntervalMinutes; minutes != nil {
				return fmt.Sprintf("%dm", *minutes)
			}
			return ""
		}},
		{Header: "IMAGE", Wide: true, Cell: func(r row) string { return source(r).Ref }},
	}
}

func statusOf(conditions []metav1.Condition, conditionType string) string {
	if condition := meta.FindStatusCondition(conditions, conditionType); condition != nil {
		return string(condition.Status)
	}
	return string(metav1.ConditionUnknown)
}

// bareOrList returns a lone object as it is, and any other number in the list of their kind.
func bareOrList(kind schema.GroupVersionKind, objects []*unstructured.Unstructured) runtime.Object {
	if len(objects) == 1 {
		return objects[0]
	}
	list := kube.ObjectList(objects)
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	return list
}
