package olmv0

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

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

var _ = It("explains a quantity with the wrong unit", func() {
	_, err := ParseConfig([]byte("resources: {limits: {memory: 512MB}}"))
	Expect(err).To(MatchError(ContainSubstring("write 512Mi")))
})
