package catalog

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

var _ = It("A catalog's CSV with a quantity that takes minutes to round is refused", func() {
	object, err := json.Marshal(property.BundleObject{Data: []byte(`
kind: ClusterServiceVersion
spec: {install: {spec: {deployments: [{spec: {template: {spec: {overhead: {cpu: "1e-300000000"}}}}}]}}}`)})
	Expect(err).NotTo(HaveOccurred())
	Expect(csvFromObject(object)).Error().To(MatchError(kube.ErrOutOfBounds))
})
