package olmv0

import (
	"fmt"
	"strings"
	"time"

	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/operand"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

var _ = Describe("The route of an upgrade", func() {
	at := func(version string) graph.Entry {
		return graph.Entry{Name: "v" + version, Version: semver.MustParse(version)}
	}
	chain := func(name string, versions ...string) graph.Channel {
		channel := graph.Channel{Name: name}
		for i, version := range versions {
			channel.Entries = append(channel.Entries, at(version))
			if i > 0 {
				channel.Entries[i].Replaces = "v" + versions[i-1]
			}
		}
		return channel
	}
	pkg := graph.Package{Name: "app", DefaultChannel: "stable", Channels: []graph.Channel{
		chain("stable", "1.0.0", "1.1.0", "1.1.0+1", "1.2.0", "2.0.0"), chain("fast", "2.0.0", "3.0.0"), chain("apart", "9.0.0"),
	}}
	route := func(from, channel, version string, steps int) (string, error) {
		selector, err := graph.ParseSelector(version)
		Expect(err).NotTo(HaveOccurred())
		hops, err := goal{channel: channel, switching: channel != "stable", version: selector, steps: steps}.hopsFrom(pkg, pkg, at(from))
		return strings.Join(graph.Versions(hops), " "), err
	}

	DescribeTable("goes", func(from, channel, version string, steps int, want string) {
		Expect(route(from, channel, version, steps)).To(Equal(want))
	},
		Entry("to the head", "1.1.0+1", "stable", "", 0, "1.2.0 2.0.0"),
		Entry("nowhere from the head", "2.0.0", "stable", "", 0, ""),
		Entry("to a version", "1.0.0", "stable", "1.1.0", 0, "1.1.0"),
		Entry("to a build of the installed version", "1.1.0", "stable", "1.1.0+1", 0, "1.1.0+1"),
		Entry("nowhere when the version is installed", "1.1.0", "stable", "1.1.0", 0, ""),
		Entry("nowhere when a build of it is", "1.1.0+1", "stable", "1.1.0", 0, ""),
		Entry("nowhere when it has left the catalog", "0.5.0", "stable", "0.5.0", 0, ""),
		Entry("to the last of a range", "1.0.0", "stable", "1.x", 0, "1.1.0 1.1.0+1 1.2.0"),
		Entry("some steps", "1.0.0", "stable", "2.0.0", 2, "1.1.0 1.1.0+1"),
		Entry("across channels when the Subscription names none", "1.2.0", "", "", 0, "2.0.0 3.0.0"),
	)

	It("may lead through two channels, which the refusal then shows", func() {
		refusal := explainNoPath(&graph.NoPathError{Channel: "fast", From: at("1.0.0"), To: at("3.0.0")}, pkg, "ns")
		Expect(refusal.Fixes).To(HaveExactElements(HaveField("Commands", []string{
			"kubectl operator upgrade app --channel stable --version 2.0.0 -n ns",
			"kubectl operator upgrade app --channel fast --version 3.0.0 -n ns",
		})))
	})

	DescribeTable("is refused", func(from, channel, version, want string) {
		Expect(route(from, channel, version, 0)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry("to a detached channel", "2.0.0", "apart", "", "no upgrade path leads from 2.0.0 to 9.0.0"),
		Entry("to a detached channel, even to stay put", "2.0.0", "apart", "2.0.0", "no upgrade path leads from 2.0.0 to 9.0.0"),
		Entry("to another channel's version", "2.0.0", "stable", "3.0.0", "no upgrade path leads from 2.0.0 to 3.0.0"),
		Entry("downward", "2.0.0", "stable", "1.x", "does not downgrade"),
		Entry("from a version that has left the catalog", "0.5.0", "stable", "", "no upgrade path"),
		Entry("to an unknown version", "1.0.0", "stable", "7.0.0", `no version "7.0.0"`),
		Entry("in an unknown channel", "1.0.0", "gone", "1.0.0", `no channel "gone"`),
	)
})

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

var _ = DescribeTable("A Subscription's config", func(file, env, want string) {
	config, err := ParseConfig([]byte(file))
	Expect(err).NotTo(HaveOccurred())
	variables, _ := ParseEnv(env)
	Expect(yaml.Marshal(mergeConfig(config, variables))).To(MatchYAML(want))
},
	Entry("is absent when nothing is set", "resources: {limits: {}}\nenv: []\naffinity: {}", "", "null"),
	Entry("may come with its key", "config: {nodeSelector: {a: b}}", "", "nodeSelector: {a: b}"),
	Entry("lets --env win", "env: [{name: A, value: file}, {name: B}]", "A=x=1,2", `env: [{name: B}, {name: A, value: "x=1,2"}]`),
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

var _ = It("explains a quantity with the wrong unit", func() {
	_, err := ParseConfig([]byte("resources: {limits: {memory: 512MB}}"))
	Expect(err).To(MatchError(ContainSubstring("write 512Mi")))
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
