package olmv1

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

var _ = DescribeTable("A pin moves", func(pinned, installed, want, passedOver string, offers ...offer) {
	pin, err := graph.ParseRange(pinned)
	Expect(err).NotTo(HaveOccurred())
	move, err := shelf{pkg: "app", offers: offers}.movePin(graph.Filter{Range: pin}, at(installed))
	if err != nil {
		Expect(err).To(MatchError(HavePrefix(want)))
		return
	}
	Expect(move.to.String()).To(Equal(want))
	if passedOver == "" {
		Expect(move.passedOver).To(BeNil())
	} else {
		Expect(move.passedOver).To(HaveValue(Equal(at(passedOver).Version)))
	}
},
	Entry("to the newest version", "1.0.0", "1.0.0", "2.0.0", "", chain("a", 0, "1.0.0", "1.1.0", "2.0.0")),
	Entry("short of a pre-release", "1.0.0", "1.0.0", "1.1.0", "2.0.0-rc.1", chain("a", 0, "1.0.0", "1.1.0", "2.0.0-rc.1")),
	Entry("nowhere if only pre-releases are newer", "1.0.0", "1.0.0", "1.0.0", "2.0.0-rc.2", chain("a", 0, "1.0.0", "2.0.0-rc.1", "2.0.0-rc.2")),
	Entry("nor if it is deprecated", "1.0.0", "1.0.0", "1.0.0", "2.0.0-rc.1", chain("a", 0, "1.0.0!", "2.0.0-rc.1")),
	Entry("nor if it is withdrawn", "1.0.0", "1.0.0", "1.0.0", "2.0.0-rc.1", without(chain("a", 0, "1.0.0", "2.0.0-rc.1"), 0)),
	Entry("through a pre-release", "1.0.0", "1.0.0", "2.0.0", "", chain("a", 0, "1.0.0", "2.0.0-rc.1", "2.0.0")),
	Entry("to a build with a dash", "1.0.0+a-b", "1.0.0", "1.1.0+a-b", "2.0.0-0", chain("a", 0, "1.0.0", "1.1.0+a-b", "2.0.0-0")),
	Entry("from a pre-release to another", "2.0.0-rc.1", "2.0.0-rc.1", "2.0.0-rc.2", "", chain("a", 0, "2.0.0-rc.1", "2.0.0-rc.2")),
	Entry("however that is spelled", "= v2.0.0-rc.1", "2.0.0-rc.1", "2.0.0-rc.2", "", chain("a", 0, "2.0.0-rc.1", "2.0.0-rc.2")),
	Entry("from a pre-release to its release", "2.0.0-rc.1", "2.0.0-rc.1", "2.0.0", "", chain("a", 0, "2.0.0-rc.1", "2.0.0")),
	Entry("as before, when a walk was interrupted at a pre-release", "2.0.0", "2.0.0-rc.1", "2.0.0", "3.0.0-rc.1", chain("a", 0, "2.0.0-rc.1", "2.0.0", "3.0.0-rc.1")),
	Entry("although another catalog leads on to a pre-release", "1.0.0", "1.0.0", "1.1.0", "2.0.0-rc.1", chain("low", 0, "1.0.0", "1.1.0"), without(chain("high", 1, "1.1.0", "2.0.0-rc.1"), 0)),
	Entry("with no word of a pre-release that it leaves behind", "1.0.0", "1.0.0", "1.1.0", "", forked(chain("a", 0, "1.0.0", "1.1.0", "2.0.0-rc.1"))),
	Entry("only along edges", "0.9.0", "0.9.0", "no upgrade path leads from 0.9.0 to 2.0.0-rc.1", "", chain("a", 0, "1.0.0", "2.0.0-rc.1")),
)

var _ = It("The outlook of a SelfCertified pin is one jump, as its upgrade is", func() {
	extension := &ocv1.ClusterExtension{}
	extension.Spec.Source.Catalog = &ocv1.CatalogFilter{Version: "1.0.0", UpgradeConstraintPolicy: ocv1.UpgradeConstraintPolicySelfCertified}
	extension.Status.Install = &ocv1.ClusterExtensionInstallStatus{Bundle: ocv1.BundleMetadata{Name: at("1.0.0").Name, Version: "1.0.0"}}
	hops, _, err := shelf{pkg: "app", offers: []offer{chain("a", 0, "1.0.0", "1.1.0", "2.0.0")}}.outlook(extension)
	Expect(hops, err).To(HaveExactElements(HaveField("Name", at("2.0.0").Name)))
})
