package olm_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

// In these specs the CSV "a2" is of package "a".
func propertiesOf(csv string) string {
	return fmt.Sprintf(`{"properties":[{"type":"olm.package","value":{"packageName":%q,"version":"%s.0.0"}}]}`, csv[:1], csv[1:])
}

func csv(name, replaces string) *v1alpha1.ClusterServiceVersion {
	return &v1alpha1.ClusterServiceVersion{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{"operatorframework.io/properties": propertiesOf(name)}},
		Spec:       v1alpha1.ClusterServiceVersionSpec{Replaces: replaces},
	}
}

func subscription(current, plan string) *v1alpha1.Subscription {
	return &v1alpha1.Subscription{
		Spec:   &v1alpha1.SubscriptionSpec{Package: current[:1], CatalogSource: "c", CatalogSourceNamespace: "olm"},
		Status: v1alpha1.SubscriptionStatus{CurrentCSV: current, InstallPlanRef: &corev1.ObjectReference{Name: plan}},
	}
}

// waiting returns a plan whose changes are written "a1>a2", or "+b1" for a new dependency.
func waiting(name string, generation int, changes ...string) *v1alpha1.InstallPlan {
	plan := &v1alpha1.InstallPlan{ObjectMeta: metav1.ObjectMeta{Name: name}}
	plan.Spec.Generation, plan.Status.Phase = generation, v1alpha1.InstallPlanPhaseRequiresApproval
	for _, change := range changes {
		replaces, target, _ := strings.Cut(strings.Replace(change, "+", ">", 1), ">")
		plan.Status.Plan = append(plan.Status.Plan, &v1alpha1.Step{Resolving: target, Resource: v1alpha1.StepResource{
			Kind: "ClusterServiceVersion", Name: target, CatalogSource: "c", CatalogSourceNamespace: "olm",
			Manifest: fmt.Sprintf(`{"kind":"ConfigMap","name":"x","namespace":"olm","replaces":%q,"properties":%q}`, replaces, propertiesOf(target)),
		}})
		if change[0] == '+' {
			plan.Status.Plan = append(plan.Status.Plan, &v1alpha1.Step{Resolving: target, Resource: v1alpha1.StepResource{Kind: "Subscription"}})
		}
	}
	return plan
}

var _ = Describe("A namespace", func() {
	var state olm.Namespace
	BeforeEach(func() {
		state = olm.Namespace{
			Name:          "ns",
			CSVs:          []*v1alpha1.ClusterServiceVersion{csv("a2", "a1"), csv("b1", "")},
			Subscriptions: []*v1alpha1.Subscription{subscription("a3", "both"), subscription("b2", "both")},
		}
	})

	DescribeTable("tells a stale plan by its contents", func(changes, reason string) {
		Expect(state.Staleness(waiting("p", 1, strings.Fields(changes)...))).To(Equal(reason))
	},
		Entry("a current one", "a2>a3 b1>b2 +c1", ""),
		Entry("a duplicate", "a1>a2", "a2 is already installed"),
		Entry("a passed version", "a0>a1", "it lists a1, but a2 has been installed since"),
		Entry("a neighbour's passed version", "a2>a3 b0>b9", "it lists b9, but b1 has been installed since"),
		Entry("an uninstalled neighbour", "a2>a3 c1>c2", "it lists c2, whose Subscription is gone"),
		Entry("another channel's", "a2>a9", "it lists a9, but OLM has since chosen a3"),
		Entry("a dependency that came meanwhile", "a2>a3 +b2", "it lists b2, but b1 has been installed since"),
	)

	It("picks the current plan that changes least", func() {
		state.InstallPlans = []*v1alpha1.InstallPlan{
			waiting("stale", 9, "a0>a1"), waiting("both", 3, "a2>a3", "b1>b2"), waiting("twin", 4, "a2>a3", "b1>b2"), waiting("alone", 2, "a2>a3"),
		}
		Expect(state.BestWaitingPlan("a").Name).To(Equal("alone"))
		Expect(state.BestWaitingPlan("b").Name).To(Equal("both"), "the referenced one among equals")
		Expect(state.BestWaitingPlan("c")).To(BeNil())
	})

	It("orders CSVs by what they replace, not by version", func() {
		state.CSVs = []*v1alpha1.ClusterServiceVersion{csv("a5", ""), csv("a1", "a9"), csv("a9", "a5")}
		Expect(state.Operator("a").CSVs).To(HaveExactElements(HaveField("Name", "a1"), HaveField("Name", "a9"), HaveField("Name", "a5")))
	})

	It("finds the package of a CSV without properties", func() {
		bare := &v1alpha1.ClusterServiceVersion{ObjectMeta: metav1.ObjectMeta{Name: "by-hand"}}
		Expect(state.PackageOf(bare)).To(Equal("by-hand"))
		bare.Labels = map[string]string{"operators.coreos.com/my.app.ns": ""}
		Expect(state.PackageOf(bare)).To(Equal("my.app"))
		bare.Name = "b2"
		Expect(state.PackageOf(bare)).To(Equal("b"))
	})
})

var _ = Describe("A scope", func() {
	It("needs the modes that OLM demands", func() {
		random := rand.New(rand.NewPCG(3, 4))
		all := []v1alpha1.InstallModeType{"OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces"}
		for range 300 {
			targets := [][]string{{""}, {"own"}, {"a"}, {"a", "b"}, {"a", "own"}}[random.IntN(5)]
			supported := v1alpha1.InstallModeSet{}
			for _, mode := range all {
				supported[mode] = random.IntN(2) == 0
			}
			fits := true
			for _, mode := range olm.NewScope("own", targets...).Modes() {
				fits = fits && supported[mode]
			}
			Expect(fits).To(Equal(supported.Supports("own", targets) == nil), "%v with %v", targets, supported)
		}
	})

	DescribeTable("overlaps", func(a, b olm.Scope, want bool) {
		Expect([]bool{a.Overlaps(b), b.Overlaps(a)}).To(HaveEach(want))
	},
		Entry("with all", olm.NewScope("a", ""), olm.NewScope("b", "b"), true),
		Entry("in a target", olm.NewScope("a", "x"), olm.NewScope("b", "x", "y"), true),
		Entry("in its own namespace, watched or not", olm.NewScope("a", "x"), olm.NewScope("b", "a"), true),
		Entry("not when apart", olm.NewScope("a", "a"), olm.NewScope("b", "x"), false),
	)
})

var _ = DescribeTable("A constraint", func(constraint string, decidable, met bool) {
	var needy olm.Traits
	needy.Add(olm.Property{Type: "olm.constraint", Value: json.RawMessage(constraint)})
	provider := olm.Traits{Package: "db", Version: semver.MustParse("1.5.0"), Provides: []olm.API{{Group: "g", Version: "v1", Kind: "K"}}}
	Expect(needy.Requires).To(HaveLen(1))
	Expect([]bool{needy.Requires[0].Decidable(), needy.Needs(provider)}).To(Equal([]bool{decidable, met}))
},
	Entry("on a package", `{"package":{"packageName":"db","versionRange":">=1.0.0 <2.0.0"}}`, true, true),
	Entry("on all", `{"all":{"constraints":[{"gvk":{"group":"g","version":"v1","kind":"K"}},{"package":{"packageName":"db","versionRange":">2.0.0"}}]}}`, true, false),
	Entry("on any", `{"any":{"constraints":[{"gvk":{"group":"g","version":"v2","kind":"K"}},{"package":{"packageName":"db","versionRange":"1.5.0"}}]}}`, true, true),
	Entry("on none", `{"not":{"constraints":[{"gvk":{"group":"g","version":"v1","kind":"K"}}]}}`, true, false),
	Entry("with CEL inside", `{"any":{"constraints":[{"cel":{"rule":"true"}}]}}`, false, false),
)

var _ = It("cuts a component label as OLM does", func() {
	long := strings.Repeat("p", 62)
	Expect(olm.ComponentLabel(long, "ns")).To(Equal("operators.coreos.com/" + long))
})
