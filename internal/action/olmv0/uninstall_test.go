package olmv0

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
)

var _ = Describe("A removal", func() {
	// namespace reads "app:db,log *db:log": who requires whom, with * for what OLM brought in.
	namespace := func(name, operators string) olm.Namespace {
		state := olm.Namespace{Name: name}
		for text := range strings.FieldsSeq(operators) {
			pkg, needs, _ := strings.Cut(strings.TrimPrefix(text, "*"), ":")
			properties := fmt.Sprintf(`{"type":"olm.package","value":{"packageName":%q}}`, pkg)
			for _, need := range strings.FieldsFunc(needs, func(r rune) bool { return r == ',' }) {
				properties += fmt.Sprintf(`,{"type":"olm.package.required","value":{"packageName":%q,"versionRange":">=0.0.0"}}`, need)
			}
			csv, subscription := &v1alpha1.ClusterServiceVersion{}, subscriptionManifest(name, pkg, &v1alpha1.SubscriptionSpec{Package: pkg})
			csv.Name, csv.Annotations = pkg, map[string]string{"operatorframework.io/properties": `{"properties":[` + properties + `]}`}
			csv.Spec.CustomResourceDefinitions.Owned = []v1alpha1.CRDDescription{{Name: pkg + "s.g"}}
			if text[0] == '*' {
				subscription.Annotations = map[string]string{olm.GeneratedByAnnotation: "plan"}
			}
			state.CSVs, state.Subscriptions = append(state.CSVs, csv), append(state.Subscriptions, subscription)
		}
		return state
	}
	names := func(operators []olm.Operator) (all []string) {
		for _, operator := range operators {
			all = append(all, operator.Package)
		}
		return all
	}

	DescribeTable("finds the dependencies that app leaves unused", func(operators, wantBrought, wantChosen string) {
		state := namespace("ns", operators)
		brought, chosen := unusedDependencies(state, state.Operator("app"))
		Expect(names(brought)).To(ConsistOf(strings.Fields(wantBrought)))
		Expect(names(chosen)).To(ConsistOf(strings.Fields(wantChosen)))
	},
		Entry("all the way down", "app:db *db:disk *disk", "db disk", ""),
		Entry("not one that another needs", "app:db,log *db *log web:db", "log", ""),
		Entry("not another's leftovers", "app:db *db *stray", "db", ""),
		Entry("apart from one that a user installed", "app:db db:disk *disk", "", "db"),
		Entry("any that OLM brought, once app is gone", "*db:disk *disk web", "db disk", ""),
	)

	DescribeTable("leaves an object to", func(theirScope olm.Scope, home, want string) {
		staying := bystanders{complete: true, operators: []installed{{Operator: namespace("other", "app").Operator("app"), scope: theirScope}}}
		crd := operand.Type{Name: "apps.g", Kind: schema.GroupVersionKind{Group: "g", Kind: "App"}}
		Expect(staying.claimOnObject(crd, home)).To(Equal(want))
		Expect(staying.claimOnCRD(crd)).To(Equal("app in namespace other also owns it"))
	},
		Entry("nobody outside the other's scope", olm.NewScope("other", "other"), "ns", ""),
		Entry("an overlapping installation", olm.NewScope("other", ""), "ns", "app in namespace other also manages it"),
		Entry("any installation, if it is cluster-scoped", olm.NewScope("other", "other"), "", "app in namespace other also manages it"),
	)
})

var _ = DescribeTable("A complete plan may be replayed for", func(took, ago, want int) {
	now := time.Unix(1e6, 0)
	ended := metav1.NewTime(now.Add(-time.Duration(ago) * time.Second))
	started := metav1.NewTime(ended.Add(-time.Duration(took) * time.Second))
	applied := &v1alpha1.InstallPlan{Status: v1alpha1.InstallPlanStatus{
		Phase: v1alpha1.InstallPlanPhaseComplete, StartTime: &started,
		Conditions: []v1alpha1.InstallPlanCondition{{Type: v1alpha1.InstallPlanInstalled, LastTransitionTime: &started}},
	}}
	applied.ManagedFields = []metav1.ManagedFieldsEntry{{Subresource: "status", Time: &ended}}
	Expect(replayLeft(applied, now)).To(Equal(time.Duration(want) * time.Second))
},
	Entry("as long again", 40, 10, 32),
	Entry("no time once that has passed", 40, 60, 0),
	Entry("a bounded time after a long struggle", 3000, 0, 120),
	Entry("no longer when our clock is behind", 3, -3600, 5),
)
