package olmv1

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

func extensionFrom(text string) *ocv1.ClusterExtension {
	extension := &ocv1.ClusterExtension{}
	Expect(yaml.Unmarshal([]byte(text), extension)).To(Succeed())
	return extension
}

var _ = DescribeTable("A config file", func(text, want string) {
	config, err := ParseConfig([]byte(text))
	if err != nil {
		Expect(err).To(MatchError(ContainSubstring(want)))
		return
	}
	Expect(json.Marshal(config)).To(MatchJSON(want))
},
	Entry("bare", "watchNamespace: a\r\n", `{"watchNamespace":"a"}`),
	Entry("as spec.config", "configType: Inline\ninline: {size: 3}", `{"size":3}`),
	Entry("with its own key", "config: {configType: Inline, inline: {size: 3}}", `{"size":3}`),
	Entry("half wrapped", "size: 1\ninline: {size: 3}", "both inside and outside"),
	Entry("with a list inside", "inline: [a]", "must hold fields"),
	Entry("with two namespaces", "watchNamespace: a,b", "not the name of one namespace"),
	Entry("with a number for one", "watchNamespace: 3", "not the name of one namespace"),
)

var _ = DescribeTable("New config", func(settings Settings, want string) {
	extension := extensionFrom(`{spec: {source: {catalog: {}}, config: {inline: {watchNamespace: a, size: 1}}}}`)
	Expect(settings.apply(extension)).To(Succeed())
	Expect(json.Marshal(configOf(extension))).To(MatchJSON(want))
},
	Entry("from a file keeps the watched namespace", Settings{Config: Config{"mode": []byte(`"x"`)}}, `{"watchNamespace":"a","mode":"x"}`),
	Entry("from a flag keeps the rest", Settings{WatchNamespace: new("b")}, `{"watchNamespace":"b","size":1}`),
	Entry("can watch all again", Settings{WatchNamespace: new("")}, `{"size":1}`),
	Entry("is reset with the rest", Settings{Reset: true}, `{}`),
)

var _ = DescribeTable("A catalog selector", func(text, want string) {
	selector, err := ParseCatalogSelector(text)
	Expect(err).NotTo(HaveOccurred())
	Expect(metav1.FormatLabelSelector(selector)).To(Equal(want))
},
	Entry("with an inequality", "a != b, c=d", "a notin (b),c=d"),
	Entry("with sets", "a in (x, y),!b", "a in (x,y),!b"),
	Entry("that is empty", "", "<none>"),
)

var _ = DescribeTable("An extension that was pinned to a hop is meant to have", func(version, mark, want string) {
	extension := extensionFrom(`{spec: {source: {catalog: {version: ` + version + `}}}}`)
	extension.Annotations = map[string]string{olm.IntendedVersionAnnotation: mark}
	unpin(extension)
	Expect(extension).To(And(HaveField("Spec.Source.Catalog.Version", want), HaveField("ObjectMeta.Annotations", BeEmpty())))
},
	Entry("the range that was stored", "1.1.0", `{"pinned":"1.1.0","intended":"^1.2"}`, "^1.2"),
	Entry("no limit, if it had none", "1.1.0", `{"pinned":"1.1.0","intended":""}`, ""),
	Entry("a version that someone has set since", "1.0.0", `{"pinned":"1.1.0","intended":""}`, "1.0.0"),
	Entry("its pin, if the mark is damaged", "1.1.0", `{`, "1.1.0"),
)
