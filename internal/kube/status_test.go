package kube_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

var _ = DescribeTable("A Deployment in its second generation is available", func(observed, pods, updated, available int, want bool) {
	deployment := &appsv1.Deployment{Status: appsv1.DeploymentStatus{
		ObservedGeneration: int64(observed), Replicas: int32(pods), UpdatedReplicas: int32(updated), AvailableReplicas: int32(available),
	}}
	deployment.Generation = 2
	Expect(kube.IsAvailable(deployment)).To(Equal(want))
},
	Entry("once its new pod serves alone", 2, 1, 1, 1, true),
	Entry("not by the status of the first", 1, 1, 1, 1, false),
	Entry("not before it has a new pod", 2, 1, 0, 1, false),
	Entry("not while the old pod serves in its place", 2, 2, 1, 1, false),
	Entry("not while the new pod starts", 2, 1, 1, 0, false),
)
