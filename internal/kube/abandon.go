package kube

import (
	"context"
	"net/http"
)

// untilDone returns when work has ended, or else the context. A result that comes too late is discarded.
func untilDone[T any](ctx context.Context, work func() (T, error), discard func(T)) (T, error) {
	type outcome struct {
		result T
		err    error
	}
	finished := make(chan outcome)
	go func() {
		result, err := work()
		select {
		case finished <- outcome{result, err}:
		case <-ctx.Done():
			if err == nil {
				discard(result)
			}
		}
	}()
	select {
	case done := <-finished:
		return done.result, done.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// roundTripUntilDone gives up on a request when its context ends, even if the
// transport does not: a credential plugin heeds no deadline.
func roundTripUntilDone(transport http.RoundTripper, request *http.Request) (*http.Response, error) {
	return untilDone(request.Context(),
		func() (*http.Response, error) { return transport.RoundTrip(request) },
		func(late *http.Response) { _ = late.Body.Close() })
}
