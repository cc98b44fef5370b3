package action

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv0"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// OperatorListOperands lists the custom resources that an installed operator manages.
type OperatorListOperands struct {
	configuration *Configuration
}

// NewOperatorListOperands returns the action. The configuration may be loaded later.
func NewOperatorListOperands(configuration *Configuration) *OperatorListOperands {
	return &OperatorListOperands{configuration: configuration}
}

// Run returns a v1 List with each operand within the OperatorGroup's scope,
// once, ordered by API version, kind, namespace and name.
func (o *OperatorListOperands) Run(ctx context.Context, packageName string) (*unstructured.UnstructuredList, error) {
	if o.configuration == nil || o.configuration.Client == nil || o.configuration.Namespace == "" {
		return nil, errors.New("the Configuration needs a Client and a Namespace: set them, or call Load")
	}
	operands, _, err := olmv0.ListOperands(ctx, o.configuration.Client, o.configuration.Namespace, packageName)
	if err != nil {
		return nil, err
	}
	return kube.ObjectList(operands), nil
}
