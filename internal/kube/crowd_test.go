package kube_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

var _ = Describe("A crowd of clusters", func() {
	flagsFor := func(handler http.HandlerFunc) *kube.Flags {
		server := httptest.NewServer(handler)
		DeferCleanup(server.Close)
		flags := kube.NewFlags()
		*flags.KubeConfig, *flags.APIServer = os.DevNull, server.URL
		return flags
	}

	It("works on eight at a time, also on those that refuse to tell their version", func(ctx context.Context) {
		flags := flagsFor(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
		crowd, finish := kube.NewCrowd(), make(chan struct{})
		var started atomic.Int32
		var visits sync.WaitGroup
		for range 20 {
			visits.Go(func() {
				defer GinkgoRecover()
				Expect(crowd.Visit(ctx, flags.ForContext(""), func(*kube.Cluster) error {
					started.Add(1)
					<-finish
					return nil
				})).To(Succeed())
			})
		}
		Eventually(started.Load, "1m").Should(BeEquivalentTo(8))
		Consistently(started.Load, "700ms").Should(BeEquivalentTo(8))
		close(finish)
		visits.Wait()
		Expect(started.Load()).To(BeEquivalentTo(20))
	})

	It("lets others start when eight stall after their first answer", func(ctx context.Context) {
		flags := flagsFor(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
		crowd, ninthStarted := kube.NewCrowd(), make(chan struct{})
		var started atomic.Int32
		var visits sync.WaitGroup
		for range 9 {
			visits.Go(func() {
				_ = crowd.Visit(ctx, flags.ForContext(""), func(*kube.Cluster) error {
					if started.Add(1) == 9 {
						close(ninthStarted)
					}
					<-ninthStarted
					return nil
				})
			})
		}
		Eventually(ninthStarted, "1m").Should(BeClosed())
		visits.Wait()
	})

	It("names the plugin to each cluster", func(ctx context.Context) {
		agents := make(chan string, 1)
		flags := flagsFor(func(w http.ResponseWriter, r *http.Request) {
			agents <- r.UserAgent()
			w.WriteHeader(http.StatusForbidden)
		})
		Expect(kube.NewCrowd().Visit(ctx, flags, func(*kube.Cluster) error { return nil })).To(Succeed())
		Expect(agents).To(Receive(MatchRegexp(`^kubectl-operator/\S+ \(\w+/\w+\)$`)))
	})

	It("gives up on a silent one after --request-timeout", func(ctx context.Context) {
		flags := flagsFor(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		*flags.Timeout = "50ms"
		Expect(kube.NewCrowd().Visit(ctx, flags, nil)).To(MatchError(HaveSuffix("did not answer within 50ms")))
	})
})
