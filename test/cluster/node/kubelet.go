package node

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"

	"github.com/kubectl-operator/kubectl-operator/test/internal/relay"
)

// serveKubeletAPI answers the requests that the API server passes on to a node.
func (n *node) serveKubeletAPI(ctx context.Context) error {
	listener, err := tls.Listen("tcp", hostPort(n.IP, kubeletPort), &tls.Config{Certificates: []tls.Certificate{n.Certificate}})
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/portForward/{namespace}/{pod}", n.forPod((*podWorker).servePortForward))
	mux.HandleFunc("/containerLogs/{namespace}/{pod}/{container}", n.forPod((*podWorker).serveLogs))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { server.Close() })
	go server.Serve(listener) //nolint:errcheck // It only ends by being closed.
	return nil
}

func (n *node) forPod(serve func(*podWorker, http.ResponseWriter, *http.Request)) http.HandlerFunc {
	return func(response http.ResponseWriter, request *http.Request) {
		if pod, found, _ := n.pods.GetByKey(request.PathValue("namespace") + "/" + request.PathValue("pod")); found {
			if worker, found := n.workers.Load(pod.(*corev1.Pod).UID); found {
				serve(worker.(*podWorker), response, request)
				return
			}
		}
		http.Error(response, "pod does not exist", http.StatusNotFound)
	}
}

func (w *podWorker) serveLogs(response http.ResponseWriter, _ *http.Request) {
	// A pod that runs no process has no file, and an empty log.
	content, _ := os.ReadFile(w.logFile())
	_, _ = response.Write(content)
}

// servePortForward pairs each request's data and error streams, in any order.
func (w *podWorker) servePortForward(response http.ResponseWriter, request *http.Request) {
	if _, err := httpstream.Handshake(request, response, []string{"portforward.k8s.io"}); err != nil {
		return
	}
	type arrival struct {
		stream   httpstream.Stream
		accepted <-chan struct{}
	}
	arrivals := make(chan arrival, 16)
	conn := spdy.NewResponseUpgrader().UpgradeResponse(response, request, func(stream httpstream.Stream, accepted <-chan struct{}) error {
		arrivals <- arrival{stream, accepted}
		return nil
	})
	if conn == nil {
		return
	}
	defer conn.Close()

	unpaired := map[string]httpstream.Stream{}
	for {
		select {
		case <-conn.CloseChan():
			return
		case next := <-arrivals:
			<-next.accepted
			id := next.stream.Headers().Get(corev1.PortForwardRequestIDHeader)
			first, paired := unpaired[id]
			if !paired {
				unpaired[id] = next.stream
				continue
			}
			delete(unpaired, id)
			if next.stream.Headers().Get(corev1.StreamType) == corev1.StreamTypeData {
				go w.forward(next.stream, first)
			} else {
				go w.forward(first, next.stream)
			}
		}
	}
}

func (w *podWorker) forward(data, errs httpstream.Stream) {
	defer errs.Close()
	defer data.Close()
	port := data.Headers().Get(corev1.PortHeader)
	conn, err := net.Dial("tcp", net.JoinHostPort(w.ip, port))
	if err != nil {
		fmt.Fprintf(errs, "error forwarding port %s to pod %s: %v", port, w.pod.Name, err)
		return
	}
	relay.Join(data, conn)
}
