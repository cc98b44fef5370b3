package cmd

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/ui"
)

func (l *lister) outlooks(ctx context.Context, screen *ui.UI, cluster *kube.Cluster) (ui.Listing[olmv0.Outlook], error) {
	type row = olmv0.Outlook
	namespace := namespaceOrAll(cluster, l.allNamespaces)
	outlooks, findings, err := olmv0.ListOutlooks(ctx, cluster, namespace)
	if err == nil {
		screen.Note(findings...)
	}
	return ui.Listing[row]{
		Items: outlooks, Namespace: namespace, Name: func(r row) string { return r.Package },
		Columns: []ui.Column[row]{
			{Header: "PACKAGE", Cell: func(r row) string { return r.Package }},
			{Header: "NAMESPACE", Cell: func(r row) string { return r.Namespace }, Hidden: namespace != ""},
			{Header: "CHANNEL", Cell: func(r row) string { return cmp.Or(r.Channel, "<any>") }},
			{Header: "INSTALLED", Cell: func(r row) string { return cmp.Or(r.Version, ui.Unknown) }},
			{Header: "NEWEST", Cell: func(r row) string { return cmp.Or(r.Newest, ui.Unknown) }},
			{Header: "HOPS", Cell: hopCount},
			{Header: "CATALOG", Cell: func(r row) string { return r.Catalog }, Wide: true},
			{Header: "APPROVAL", Cell: func(r row) string { return string(r.Approval) }, Wide: true},
			{Header: "OUTLOOK", Cell: outlookOf},
		},
	}, err
}

func hopCount(o olmv0.Outlook) string {
	if o.Path == nil {
		return ui.Unknown
	}
	return strconv.Itoa(len(o.Path))
}

func outlookOf(o olmv0.Outlook) string {
	var path, beyond string
	if len(o.Path) > 0 {
		path = "→ " + ui.Hops(o.Path)
	}
	if o.Beyond != nil && o.Beyond.Reachable {
		beyond = fmt.Sprintf("%s needs --channel %s", o.Beyond.Version, o.Beyond.Channel)
	} else if o.Beyond != nil {
		beyond = fmt.Sprintf("%s in channel %s cannot be reached", o.Beyond.Version, o.Beyond.Channel)
	}
	switch {
	case o.Path == nil:
		return "not checked"
	case path != "" && beyond != "":
		return path + "; " + beyond
	default:
		return cmp.Or(path, beyond, "up to date")
	}
}
