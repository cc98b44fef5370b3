package olmv1

import (
	"context"
	"fmt"
	"slices"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// servedAPI is what the cluster's release of OLM v1 makes of an extension's optional parts.
type servedAPI struct {
	// needsAccount holds up to operator-controller 1.10. Later ones ignore the account.
	needsAccount bool
	hasConfig    bool
}

func readAPI(ctx context.Context, c client.Reader) (servedAPI, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := c.Get(ctx, client.ObjectKey{Name: "clusterextensions." + ocv1.GroupVersion.Group}, &crd); err != nil {
		return servedAPI{}, fmt.Errorf("read the CRD of ClusterExtensions: %w", err)
	}
	for _, version := range crd.Spec.Versions {
		if version.Name == ocv1.GroupVersion.Version && version.Schema != nil && version.Schema.OpenAPIV3Schema != nil {
			spec := version.Schema.OpenAPIV3Schema.Properties["spec"]
			_, hasConfig := spec.Properties["config"]
			return servedAPI{needsAccount: slices.Contains(spec.Required, "serviceAccount"), hasConfig: hasConfig}, nil
		}
	}
	return servedAPI{}, fmt.Errorf("CRD %s has no version %s", crd.Name, ocv1.GroupVersion.Version)
}
