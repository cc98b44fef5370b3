package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"
)

// DialPod opens a connection to a pod's port through the API server. Nothing
// listens on the workstation, so no other local user can reach the pod.
func (c *Cluster) DialPod(ctx context.Context, pod *corev1.Pod, port int) (net.Conn, error) {
	// client-go's dialers take no context.
	return untilDone(ctx, func() (net.Conn, error) { return c.forward(pod, port) }, func(late net.Conn) { _ = late.Close() })
}

func (c *Cluster) forward(pod *corev1.Pod, port int) (net.Conn, error) {
	dialer, err := c.portForwardDialer(pod)
	if err != nil {
		return nil, err
	}
	tunnel, _, err := dialer.Dial(portforward.PortForwardProtocolV1Name)
	if err != nil {
		return nil, fmt.Errorf("port-forward to %s: %w", RefTo(pod), err)
	}
	data, err := openStreams(tunnel, port)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("port-forward to %s: %w", RefTo(pod), err), tunnel.Close())
	}
	// A pipe gives the stream the deadlines that a net.Conn must have.
	near, far := net.Pipe()
	relay := func(to io.Writer, from io.Reader) {
		_, _ = io.Copy(to, from)
		_ = far.Close()
		_ = tunnel.Close()
	}
	go relay(data, far)
	go relay(far, data)
	return near, nil
}

// portForwardDialer tries WebSockets, which pass more proxies, and then SPDY, as kubectl does.
func (c *Cluster) portForwardDialer(pod *corev1.Pod) (httpstream.Dialer, error) {
	url := c.discovery.RESTClient().Post().AbsPath("/api/v1/namespaces", pod.Namespace, "pods", pod.Name, "portforward").URL()
	url.RawQuery = ""
	websocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(url, c.Config)
	if err != nil {
		return nil, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(c.Config)
	if err != nil {
		return nil, err
	}
	plain := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, url)
	return portforward.NewFallbackDialerForStreaming(websocket, plain, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	}), nil
}

// openStreams opens the pair of streams that make one forwarded connection, and returns the one for data.
func openStreams(tunnel httpstream.Connection, port int) (httpstream.Stream, error) {
	open := func(streamType string) (httpstream.Stream, error) {
		headers := http.Header{}
		headers.Set(corev1.StreamType, streamType)
		headers.Set(corev1.PortHeader, strconv.Itoa(port))
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		return tunnel.CreateStream(headers)
	}
	// Each takes a round trip, and the node pairs them in any order.
	var failures, data httpstream.Stream
	var failuresErr, dataErr error
	var opening sync.WaitGroup
	opening.Go(func() { failures, failuresErr = open(corev1.StreamTypeError) })
	data, dataErr = open(corev1.StreamTypeData)
	opening.Wait()
	if err := cmp.Or(failuresErr, dataErr); err != nil {
		return nil, err
	}
	go func() {
		// The node writes here only when the connection is lost.
		if message, _ := io.ReadAll(failures); len(message) > 0 {
			_ = tunnel.Close()
		}
	}()
	return data, nil
}
