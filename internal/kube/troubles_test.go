package kube

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

var _ = Describe("The record of troubles", func() {
	var record *troubles
	BeforeEach(func() { record = &troubles{open: map[string]trouble{}} })

	send := func(ctx context.Context, target string, server transportFunc) (body string) {
		record.next = server
		if response, err := record.RoundTrip(httptest.NewRequestWithContext(ctx, http.MethodGet, target, nil)); err == nil {
			defer response.Body.Close()
			content, _ := io.ReadAll(response.Body)
			return string(content)
		}
		return ""
	}
	answering := func(code int, body string) transportFunc {
		return func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: code, Status: http.StatusText(code), Body: io.NopCloser(strings.NewReader(body))}, nil
		}
	}

	It("keeps a failure until that same request gets a proper answer", func(ctx context.Context) {
		const status = `{"message": "etcd is down"}`
		Expect(send(ctx, "/pods?watch=true", answering(http.StatusInternalServerError, status))).To(Equal(status))
		send(ctx, "/pods", answering(http.StatusOK, "{}"))
		send(ctx, "/jobs", answering(http.StatusTooManyRequests, "<html>"))
		send(ctx, "/nodes", func(*http.Request) (*http.Response, error) { return nil, errors.New("connection refused") })
		Expect(record.list(time.Now())).To(ConsistOf(
			"WATCH /pods failed: Internal Server Error: etcd is down", "GET /jobs failed: Too Many Requests", "GET /nodes failed: connection refused"))

		send(ctx, "/pods?watch=true", answering(http.StatusOK, ""))
		send(ctx, "/jobs", answering(http.StatusNotFound, ""))
		Expect(record.list(time.Now())).To(ConsistOf(HavePrefix("GET /nodes")))
	})

	It("counts a long silence, but not a request that was called off at once", func(ctx context.Context) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		send(ctx, "/pods", func(*http.Request) (*http.Response, error) {
			Expect(record.list(time.Now().Add(longSilence))).To(ConsistOf("GET /pods got no answer from the API server"))
			cancel()
			return nil, ctx.Err()
		})
		Expect(record.list(time.Now().Add(time.Hour))).To(BeEmpty())
	})
})

var _ = It("A request ends with its context, although its transport does not", func() {
	ctx, cancel := context.WithCancel(context.Background())
	stuck := make(chan struct{})
	DeferCleanup(func() { close(stuck) })
	Expect(roundTripUntilDone(transportFunc(func(*http.Request) (*http.Response, error) {
		cancel()
		<-stuck
		return nil, io.EOF
	}), httptest.NewRequestWithContext(ctx, http.MethodGet, "/version", nil))).Error().To(MatchError(context.Canceled))
})
