package cmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// An examiner is what debug needs of a version of OLM.
type examiner struct {
	take func(context.Context, *kube.Cluster) (*diagnose.Snapshot, error)
	// narrow fits a saved snapshot to the command line.
	narrow  func(*diagnose.Snapshot) (*diagnose.Snapshot, error)
	examine func(*diagnose.Snapshot) diagnose.Diagnosis
}

func (d *debugger) v0Examiner(cmd *cobra.Command) examiner {
	request := olmv0.DebugRequest{Package: d.name, AllNamespaces: d.allNamespaces}
	return examiner{
		take: func(ctx context.Context, cluster *kube.Cluster) (*diagnose.Snapshot, error) {
			snapshot, err := request.Take(ctx, cluster)
			if err != nil && d.name != "" && (olmv1.DebugRequest{Name: d.name}).Finds(ctx, cluster) {
				err = advice.On(err).Try("OLM v1 manages an operator of that name. Examine that.", advice.Plugin("olmv1", "debug", d.name))
			}
			return snapshot, err
		},
		narrow: func(snapshot *diagnose.Snapshot) (*diagnose.Snapshot, error) {
			return request.Narrow(snapshot, givenNamespace(cmd))
		},
		examine: request.Examine,
	}
}

// v1Examiner ignores the context's namespace, since extensions belong to none.
func (d *debugger) v1Examiner(cmd *cobra.Command) examiner {
	request := olmv1.DebugRequest{Name: d.name}
	if !d.allNamespaces {
		request.Namespace = givenNamespace(cmd)
	}
	return examiner{
		take:    request.Take,
		narrow:  request.Narrow,
		examine: func(snapshot *diagnose.Snapshot) diagnose.Diagnosis { return diagnose.Examine(snapshot) },
	}
}

func givenNamespace(cmd *cobra.Command) string {
	return strings.TrimSpace(cmd.Flag("namespace").Value.String())
}
