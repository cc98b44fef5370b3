package bundle

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// largestManifest is far above what the API server would store.
const largestManifest = 32 << 20

// FromPlan reads the manifests that an InstallPlan would apply for one of its changes.
func FromPlan(ctx context.Context, c client.Reader, plan *v1alpha1.InstallPlan, change olm.Change) (*Bundle, error) {
	if change.Unpacked.Name == "" {
		var manifests [][]byte
		for _, step := range Steps(plan, change) {
			manifests = append(manifests, []byte(step.Resource.Manifest))
		}
		return Parse(manifests)
	}
	var unpacked corev1.ConfigMap
	if err := c.Get(ctx, change.Unpacked, &unpacked); err != nil {
		return nil, err
	}
	return fromConfigMap(&unpacked)
}

// Steps returns the steps of a plan that belong to one of its changes.
func Steps(plan *v1alpha1.InstallPlan, change olm.Change) []*v1alpha1.Step {
	return slices.DeleteFunc(slices.Clone(plan.Status.Plan), func(step *v1alpha1.Step) bool {
		return step == nil || step.Resolving != change.Name
	})
}

// fromConfigMap reads what an unpack Job stored: plain text, or gzip inside base64.
func fromConfigMap(unpacked *corev1.ConfigMap) (*Bundle, error) {
	var manifests [][]byte
	for _, file := range slices.Sorted(maps.Keys(unpacked.Data)) {
		manifests = append(manifests, []byte(unpacked.Data[file]))
	}
	for _, file := range slices.Sorted(maps.Keys(unpacked.BinaryData)) {
		manifest, err := inflate(unpacked.BinaryData[file])
		if err != nil {
			return nil, fmt.Errorf("read %s in ConfigMap %s/%s: %w", file, unpacked.Namespace, unpacked.Name, err)
		}
		manifests = append(manifests, manifest)
	}
	return Parse(manifests)
}

func inflate(stored []byte) ([]byte, error) {
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(stored)))
	if err != nil {
		return nil, err
	}
	manifest, err := io.ReadAll(io.LimitReader(reader, largestManifest+1))
	if len(manifest) > largestManifest {
		return nil, fmt.Errorf("it is larger than %d MiB", largestManifest>>20)
	}
	return manifest, err
}
