package complete_test

import (
	"context"
	"errors"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/action/complete"
)

var _ = Describe("Suggest", func() {
	It("offers each plain word once, and none that a shell or a terminal could act on", func(ctx context.Context) {
		source := complete.Words("b", "a", "b", "", "two words", "$(id)", "`id`", "tab\tbed", "line\n:0", "\x1b[2J", "1.0.0+build")
		Expect(complete.Suggest(ctx, source, complete.Line{})).To(Equal([]string{"b", "a", "1.0.0+build"}))
	})

	It("continues a list with what it lacks", func(ctx context.Context) {
		source := complete.Several(complete.Words("dev", "prod", "prod-eu"))
		Expect(complete.Suggest(ctx, source, complete.Line{Word: "prod,p"})).To(Equal([]string{"prod,prod-eu"}))
		Expect(complete.Suggest(ctx, source, complete.Line{})).To(HaveLen(3))
	})

	It("has nothing from a source that fails", func(ctx context.Context) {
		failing := func(context.Context, complete.Line) ([]string, error) { return []string{"half"}, errors.New("cut") }
		Expect(complete.Suggest(ctx, failing, complete.Line{})).To(BeEmpty())
	})

	It("gives a source at most 1.5 of the two seconds that a Tab may take", func(ctx context.Context) {
		deadlines := make(chan time.Time, 1)
		complete.Suggest(ctx, func(ctx context.Context, _ complete.Line) ([]string, error) {
			deadline, _ := ctx.Deadline()
			deadlines <- deadline
			return nil, nil
		}, complete.Line{})
		deadline := <-deadlines
		Expect(deadline).NotTo(BeZero())
		// The clock is read afterwards, so a slow machine cannot fail this.
		Expect(time.Until(deadline)).To(BeNumerically("<=", 1500*time.Millisecond))
	})

	It("leaves behind a source that heeds no deadline", func(ctx context.Context) {
		stuck := func(context.Context, complete.Line) ([]string, error) {
			<-ctx.Done()
			return []string{"late"}, nil
		}
		Expect(complete.Suggest(ctx, stuck, complete.Line{})).To(BeEmpty())
	})
})
