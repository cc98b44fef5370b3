package olmv1

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// FuzzParseConfig requires that an extension holds just what the file said.
func FuzzParseConfig(f *testing.F) {
	for _, text := range []string{
		"", "watchNamespace: a", "watchNamespace: [a]", "config:\n  configType: Inline\n  inline: {a: {b: 1}}", `{"inline": null}`, "inline: {}\na: 1", "a: &a [1]\nb: *a",
	} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		config, err := ParseConfig(text)
		if err != nil {
			return
		}
		g, extension := NewWithT(t), &ocv1.ClusterExtension{}
		g.Expect(Settings{Config: config}.applyConfig(extension)).To(Succeed())
		said, err := json.Marshal(config)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(json.Marshal(configOf(extension))).To(MatchJSON(said))
		if _, given := config[watchNamespaceField]; given {
			g.Expect(kube.ValidateNamespace(configOf(extension).watchNamespace())).To(Succeed())
		}
	})
}

// FuzzParseCatalogSelector requires that the stored selector matches what the typed one does.
func FuzzParseCatalogSelector(f *testing.F) {
	for _, text := range []string{"", "a=b", "a!=b,c", "a!=", "!a", "a in (b,c),a notin (c)", "a==b,a=c", "a=c,a=b", "a>1"} {
		f.Add(text, "a", "b")
	}
	f.Fuzz(func(t *testing.T, text, key, value string) {
		stored, err := ParseCatalogSelector(text)
		if err != nil {
			return
		}
		g := NewWithT(t)
		typed, err := labels.Parse(text)
		g.Expect(err).NotTo(HaveOccurred())
		read, err := metav1.LabelSelectorAsSelector(stored)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(read.Matches(labels.Set{key: value})).To(Equal(typed.Matches(labels.Set{key: value})))
	})
}
