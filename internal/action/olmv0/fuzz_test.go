package olmv0

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

func FuzzParseInstallMode(f *testing.F) {
	for _, text := range []string{"AllNamespaces", `allnamespaces=""`, " OwnNamespace ", "SingleNamespace=a", "MultiNamespace=b, a,,own", "MultiNamespace=,", "="} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		targets, err := ParseInstallMode(text)
		if err != nil {
			return
		}
		g := NewWithT(t)
		scope, chosen := targets.scope("own")
		g.Expect(chosen).To(BeTrue())
		g.Expect(scope.All).To(Equal(strings.Contains(strings.ToUpper(text), "ALLNAMESPACES") && len(scope.Targets) == 0), "only AllNamespaces watches everything")
		g.Expect(slices.ContainsFunc(scope.Targets, func(name string) bool { return kube.ValidateNamespace(name) != nil })).To(BeFalse())

		again, err := ParseInstallMode(scope.String())
		g.Expect(err).NotTo(HaveOccurred())
		same, _ := again.scope("own")
		g.Expect(same).To(Equal(scope))
	})
}

func FuzzParseEnv(f *testing.F) {
	for _, text := range []string{"A=b", " A = b,c=d", "A=", "=b", "A"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if env, err := ParseEnv(text); err == nil {
			_, value, _ := strings.Cut(text, "=")
			NewWithT(t).Expect(env).To(ConsistOf(And(HaveField("Name", MatchRegexp(`^[^\s=]+$`)), HaveField("Value", value))))
		}
	})
}

// FuzzParseConfig requires that what a Subscription would be given reads back as itself.
func FuzzParseConfig(f *testing.F) {
	for _, text := range []string{
		"", "env: [{name: A, value: b}]", "config:\n  nodeSelector: {a: b}\n", `{"resources": {"limits": {"cpu": 0.5, "memory": "1e9"}}}`, "resources: {limits: {cpu: 1x}}",
		"config: {}\nenv: []", "tolerations: [&a {key: k}, *a]", "volumes: [{name: v, emptyDir: {sizeLimit: 1Ei}}]", "affinity: {}\n---\n",
		`{"nodeSelector": {"` + strings.Repeat("k", 1100) + `": "v"}}`,
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		config, err := ParseConfig(text)
		if err != nil {
			return
		}
		g := NewWithT(t)
		sent, err := json.Marshal(mergeConfig(config, nil))
		g.Expect(err).NotTo(HaveOccurred())
		config, err = ParseConfig(sent)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(json.Marshal(mergeConfig(config, nil))).To(MatchJSON(sent))
	})
}
