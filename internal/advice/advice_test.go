package advice_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
)

var _ = DescribeTable("a suggested command keeps each word as data", func(word, want string) {
	Expect(advice.Plugin("install", word)).To(Equal("kubectl operator install " + want))
},
	Entry("a plain name", "cert-manager", "cert-manager"),
	Entry("a range", ">=1.0 <2", "'>=1.0 <2'"),
	Entry("a substitution", "$(id);`id`", "'$(id);`id`'"),
	Entry("a quote", "it's", `'it'\''s'`),
	Entry("nothing", "", "''"),
)

var _ = DescribeTable("near spellings", func(typed, want string) {
	Expect(advice.DidYouMean(typed, []string{"prometheus", "etcd", "cert-manager", "cert-utils", "kong"})).To(Equal(want))
},
	Entry("a dropped letter", "prometeus", "did you mean prometheus?"),
	Entry("another case", "ETCD", "did you mean etcd?"),
	Entry("a part, nearest first", "cert", "did you mean cert-utils or cert-manager?"),
	Entry("nothing alike", "flux", ""),
)
