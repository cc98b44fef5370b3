package kube_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// withQuantity returns a document for each place where a type has a quantity.
func withQuantity(t reflect.Type, value string, within ...reflect.Type) (documents []string) {
	wrap := func(format string, inner reflect.Type) {
		for _, each := range withQuantity(inner, value, append(within, t)...) {
			documents = append(documents, fmt.Sprintf(format, each))
		}
	}
	switch {
	case t == reflect.TypeFor[resource.Quantity]():
		return []string{value}
	case slices.Contains(within, t):
	case t.Kind() == reflect.Pointer:
		wrap("%s", t.Elem())
	case t.Kind() == reflect.Slice:
		wrap("[%s]", t.Elem())
	case t.Kind() == reflect.Map:
		wrap(`{"cpu": %s}`, t.Elem())
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			wrap(`{"`+name+`": %s}`, field.Type)
		}
	}
	return documents
}

var _ = Describe("CheckQuantities", func() {
	DescribeTable("judges a quantity", func(value string, sound bool) {
		Expect(kube.CheckQuantities([]byte(`{"Limits": {"cpu": `+value+`}}`)) == nil).To(Equal(sound))
		Expect(kube.CheckQuantities([]byte(`{"labels": {"commit": ` + value + `}}`))).To(Succeed())
	},
		Entry("with a suffix", `"500m"`, true),
		Entry("with an exponent", `"129e6"`, true),
		Entry("in exabytes", `"1E"`, true),
		Entry("vanishing", `"1e-300000000"`, false),
		Entry("vanishing, unquoted", `1e-300000000`, false),
		Entry("vanishing, after a no-break space", "\"\u00a01e-300000000\"", false),
		Entry("quick to parse and slow to compare", `"1e999999999"`, false),
		Entry("with an exponent that overflows", `"1E+03994967296"`, false),
		Entry("endless", `"`+strings.Repeat("7", 1000)+`Ki"`, false),
	)

	DescribeTable("knows every quantity of", func(t reflect.Type) {
		documents := withQuantity(t, `"1e-300000000"`)
		Expect(documents).NotTo(BeEmpty())
		for _, each := range documents {
			Expect(kube.CheckQuantities([]byte(each))).To(MatchError(kube.ErrOutOfBounds), each)
		}
	},
		Entry("a CSV", reflect.TypeFor[v1alpha1.ClusterServiceVersion]()),
		Entry("a Subscription", reflect.TypeFor[v1alpha1.Subscription]()),
		Entry("a pod", reflect.TypeFor[corev1.Pod]()),
		Entry("a Job", reflect.TypeFor[batchv1.Job]()),
	)
})
