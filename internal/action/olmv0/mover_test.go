package olmv0

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

var _ = DescribeTable("A vetting covers", func(age time.Duration, change func(*v1alpha1.InstallPlan), want bool) {
	vetted := &v1alpha1.InstallPlan{Status: v1alpha1.InstallPlanStatus{Plan: []*v1alpha1.Step{{Resolving: "app.v1"}}}}
	waiting := vetted.DeepCopy()
	change(waiting)
	Expect(vetting{plan: vetted, ended: time.Now().Add(-age)}.covers(waiting)).To(Equal(want))
	Expect(vetting{}.covers(waiting)).To(BeFalse())
},
	Entry("the plan after OLM has touched it", -time.Hour, func(p *v1alpha1.InstallPlan) { p.ResourceVersion = "2" }, true),
	Entry("no other step", -time.Hour, func(p *v1alpha1.InstallPlan) { p.Status.Plan[0].Resolving = "app.v2" }, false),
	Entry("no other plan", -time.Hour, func(p *v1alpha1.InstallPlan) { p.UID = "other" }, false),
	Entry("nothing after a while", time.Minute, func(*v1alpha1.InstallPlan) {}, false),
)
