package agreement_test

import (
	"strings"

	"github.com/blang/semver/v4"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// The test cluster's operator-controller predates this order. Later ones take it from declcfg.
var _ = It("orders the builds of a version as OLM v1's library orders releases", func() {
	builds := []string{"", "0", "1", "2", "10", "02", "1.0", "1.a", "1.02", "a", "B", "a-b", "0.1725401534.p", strings.Repeat("z", 20), strings.Repeat("z", 21)}
	entry := func(name, build string) graph.Entry {
		return graph.Entry{Name: name, Version: semver.MustParse(strings.TrimSuffix("1.0.0+"+build, "+"))}
	}
	release := func(build string) declcfg.Release {
		if parsed, err := declcfg.NewRelease(build); err == nil {
			return parsed
		}
		return nil
	}
	for _, a := range builds {
		for _, b := range builds {
			first, second := entry("first", a), entry("second", b)
			pkg := graph.Package{Channels: []graph.Channel{{Entries: []graph.Entry{first, second}}}}
			order := release(a).Compare(release(b))
			preferred := pkg.Choices(graph.Filter{}, graph.Entry{})[0].Name == "first"
			alike := len(pkg.Choices(graph.Filter{}, first)) == 2
			Expect(preferred).To(Equal(order >= 0), "+%s is preferred to +%s", a, b)
			Expect(alike).To(Equal(order == 0), "+%s counts as the installed +%s", b, a)
		}
	}
	AddReportEntry("builds", len(builds)*len(builds))
})
