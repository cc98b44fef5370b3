package bridge

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync/atomic"

	"k8s.io/client-go/rest"
)

// A Fault decides what becomes of a request. Calling next passes it on.
type Fault func(response http.ResponseWriter, request *http.Request, next http.Handler)

// FaultyBridge is a Bridge that reads requests. Clients must bring a token.
type FaultyBridge struct {
	*Bridge
	faults atomic.Pointer[[]Fault]
}

// Faulty starts a bridge that puts each request through the faults, in order.
func Faulty(to *rest.Config, faults ...Fault) (*FaultyBridge, error) {
	target, err := url.Parse(to.Host)
	if err != nil {
		return nil, err
	}
	trust, err := rest.TLSConfigFor(rest.AnonymousClientConfig(to))
	if err != nil {
		return nil, err
	}
	// With its own TLS settings, this speaks only HTTP/1.1, which port-forwards need.
	transport := &http.Transport{TLSClientConfig: trust, MaxIdleConnsPerHost: 32, DisableCompression: true}
	quiet := log.New(io.Discard, "", 0)
	proxy := &httputil.ReverseProxy{
		Rewrite:   func(request *httputil.ProxyRequest) { request.SetURL(target) },
		Transport: transport, FlushInterval: -1, ErrorLog: quiet,
	}

	b := &FaultyBridge{}
	b.Set(faults...)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		chain(*b.faults.Load(), proxy).ServeHTTP(response, request)
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, quiet
	server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	server.StartTLS()
	b.Bridge = &Bridge{
		address: server.Listener.Addr().String(),
		ca:      pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		close: func() {
			server.CloseClientConnections()
			server.Close()
			transport.CloseIdleConnections()
		},
	}
	return b, nil
}

// Set replaces the faults for the requests to come. With none, the bridge is sound.
func (b *FaultyBridge) Set(faults ...Fault) { b.faults.Store(&faults) }

func chain(faults []Fault, handler http.Handler) http.Handler {
	for _, fault := range slices.Backward(faults) {
		next := handler
		handler = http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) { fault(response, request, next) })
	}
	return handler
}
