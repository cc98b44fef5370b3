package kube

import "net/http"

// roundTripUntilDone gives up on a request when its context ends, even if the
// transport does not: a credential plugin heeds no deadline.
func roundTripUntilDone(transport http.RoundTripper, request *http.Request) (*http.Response, error) {
	type outcome struct {
		response *http.Response
		err      error
	}
	ctx, finished := request.Context(), make(chan outcome)
	go func() {
		response, err := transport.RoundTrip(request)
		select {
		case finished <- outcome{response, err}:
		case <-ctx.Done():
			if err == nil {
				_ = response.Body.Close()
			}
		}
	}()
	select {
	case result := <-finished:
		return result.response, result.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
