package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// StoredVersions checks that a new CRD keeps every version in which objects may be stored.
func StoredVersions(live, next *apiextensionsv1.CustomResourceDefinition) []Finding {
	var kept, dropped []string
	for _, stored := range live.Status.StoredVersions {
		if slices.ContainsFunc(next.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == stored }) {
			kept = append(kept, stored)
		} else {
			dropped = append(dropped, stored)
		}
	}
	if len(dropped) == 0 {
		return nil
	}
	fix := advice.Do("First upgrade to a release that serves the old version and stores the new one, and migrate the objects there.")
	if slices.ContainsFunc(live.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return v.Storage && slices.Contains(kept, v.Name)
	}) {
		fix = advice.Do("Write every object back, which stores it in the current version; only then trim the list.",
			advice.Kubectl("annotate", live.Name, "--all", "--all-namespaces", "--overwrite", "storage-migrated=true"),
			advice.Kubectl("patch", "crd", live.Name, "--subresource=status", "--type=merge",
				"-p", fmt.Sprintf(`{"status":{"storedVersions":["%s"]}}`, strings.Join(kept, `","`))))
	}
	return []Finding{{
		Code: CodeStoredVersion, Severity: Error, Object: kube.RefTo(live),
		Summary:  fmt.Sprintf("the new CRD %s drops version %s, in which objects may still be stored", live.Name, strings.Join(dropped, ", ")),
		Evidence: []string{advice.List("status.storedVersions", live.Status.StoredVersions)},
		Fix:      fix,
	}}
}

// RevalidatedVersions returns the versions of a new CRD against whose schema
// OLM validates existing objects: those served both before and after.
func RevalidatedVersions(live, next *apiextensionsv1.CustomResourceDefinition) []apiextensionsv1.CustomResourceDefinitionVersion {
	return slices.DeleteFunc(slices.Clone(next.Spec.Versions), func(version apiextensionsv1.CustomResourceDefinitionVersion) bool {
		servedBefore := slices.ContainsFunc(live.Spec.Versions, func(old apiextensionsv1.CustomResourceDefinitionVersion) bool {
			return old.Name == version.Name && old.Served
		})
		return !servedBefore || !version.Served || version.Schema == nil
	})
}

// Schema checks existing objects against one version of a new CRD. As in OLM,
// defaults are not applied first and CEL rules are not evaluated.
func Schema(crd string, version apiextensionsv1.CustomResourceDefinitionVersion, objects []*unstructured.Unstructured) []Finding {
	var schema spec.Schema
	encoded, err := json.Marshal(version.Schema.OpenAPIV3Schema)
	if err == nil {
		err = json.Unmarshal(encoded, &schema)
	}
	if err != nil {
		return NotRun(fmt.Sprintf("the schema of %s does not parse: %v", crd, err), CodeSchema)
	}
	validator := validate.NewSchemaValidator(&schema, nil, "", strfmt.Default)
	var violations []string
	invalid := 0
	for _, object := range objects {
		faults := validator.Validate(object.Object).Errors
		invalid += min(len(faults), 1)
		for _, fault := range faults {
			violations = append(violations, fmt.Sprintf("%s: %s", kube.RefTo(object), strings.Replace(fault.Error(), " in body", "", 1)))
		}
	}
	if invalid == 0 {
		return nil
	}
	slices.Sort(violations)
	return []Finding{{
		Code: CodeSchema, Severity: Error, Object: kube.Ref{Kind: "CustomResourceDefinition", Name: crd},
		Summary:  fmt.Sprintf("the new schema of %s (%s) rejects %s", crd, version.Name, advice.Count(invalid, "existing object")),
		Evidence: violations,
		Fix:      advice.Do("Edit these objects to fit, or delete them, and run the command again."),
	}}
}
