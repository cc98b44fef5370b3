package harness

import (
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
)

// Together runs do for all items at once. If any fails, the spec ends when all have.
func Together[T any](items []T, do func(T)) {
	GinkgoHelper()
	var group sync.WaitGroup
	var passed atomic.Int64
	for _, item := range items {
		group.Go(func() {
			defer GinkgoRecover()
			do(item)
			passed.Add(1)
		})
	}
	group.Wait()
	if int(passed.Load()) < len(items) {
		Fail("one of the concurrent cases failed")
	}
}
