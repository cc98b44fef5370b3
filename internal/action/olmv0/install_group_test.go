package olmv0

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var _ = Describe("The scope of an install", func() {
	choose := func(groups, mode, supported string) (string, error) {
		state := olm.Namespace{Name: "own"}
		for targets := range strings.FieldsSeq(groups) {
			state.Groups = append(state.Groups, newGroup(olm.NewScope("own", strings.Split(strings.Trim(targets, "*"), ",")...)))
		}
		var targets Targets
		if mode != "" {
			var err error
			targets, err = ParseInstallMode(mode)
			Expect(err).NotTo(HaveOccurred())
		}
		var csv *v1alpha1.ClusterServiceVersion
		if supported != "" {
			csv = &v1alpha1.ClusterServiceVersion{}
			for name := range strings.FieldsSeq(supported) {
				csv.Spec.InstallModes = append(csv.Spec.InstallModes, v1alpha1.InstallMode{Type: v1alpha1.InstallModeType(name), Supported: true})
			}
		}
		scope, err := chooseScope(state, targets, csv)
		if err != nil {
			return "", err
		}
		return scope.String(), nil
	}

	DescribeTable("is", func(groups, mode, supported, want string) { Expect(choose(groups, mode, supported)).To(Equal(want)) },
		Entry("all namespaces by preference", "", "", "OwnNamespace AllNamespaces", "AllNamespaces"),
		Entry("else its own", "", "", "OwnNamespace SingleNamespace", "OwnNamespace"),
		Entry("its own when the modes are unknown", "", "", "", "OwnNamespace"),
		Entry("the existing group's", "b,a", "", "AllNamespaces", "MultiNamespace=a,b"),
		Entry("what the flag says, in any case and order", "a,b", "multinamespace = b, a,a", "", "MultiNamespace=a,b"),
		Entry("its own when a single namespace is", "", "SingleNamespace=own", "", "OwnNamespace"),
	)

	DescribeTable("is refused", func(groups, mode, supported, want string) {
		Expect(choose(groups, mode, supported)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry("for another mode", "*", "OwnNamespace", "", "set to AllNamespaces, not to OwnNamespace"),
		Entry("for other targets", "a", "SingleNamespace=b", "", "set to SingleNamespace=a, not to SingleNamespace=b"),
		Entry("for several groups", "a *", "", "", "2 OperatorGroups"),
		Entry("when only the user can name the targets", "", "", "SingleNamespace", "neither all namespaces nor its own"),
	)

	It("is refused for a selector that matches nothing", func() {
		var group operatorsv1.OperatorGroup
		Expect(yaml.Unmarshal([]byte(`spec: {selector: {matchLabels: {a: b}}}`), &group)).To(Succeed())
		Expect(chooseScope(olm.Namespace{Groups: []*operatorsv1.OperatorGroup{&group}}, Targets{}, nil)).Error().To(MatchError(ContainSubstring("matches no namespace")))
	})
})
