package bridge

import (
	"bytes"
	"net"
	"net/url"
	"time"

	"k8s.io/client-go/rest"

	"github.com/kubectl-operator/kubectl-operator/test/internal/relay"
)

// Distant puts a test cluster's API server a round trip away. It delays bytes and
// not requests, so handshakes and port-forwards pay too, and bandwidth stays.
func Distant(to *rest.Config, roundTrip time.Duration) (*Bridge, error) {
	server, err := url.Parse(to.Host)
	if err != nil {
		return nil, err
	}
	listener, err := relay.Start("tcp", "127.0.0.1:0", func() (net.Conn, error) {
		time.Sleep(roundTrip) // TCP's own handshake.
		far, err := net.Dial("tcp", server.Host)
		if err != nil {
			return nil, err
		}
		client, near := net.Pipe()
		go delay(far, near, roundTrip/2)
		go delay(near, far, roundTrip/2)
		return client, nil
	})
	if err != nil {
		return nil, err
	}
	return &Bridge{address: listener.Addr().String(), close: func() { listener.Close() }}, nil
}

// delay delivers each piece a fixed time after it came, and then closes to.
func delay(to, from net.Conn, by time.Duration) {
	type piece struct {
		content []byte
		due     time.Time
	}
	underWay := make(chan piece, 4096)
	go func() {
		defer to.Close()
		for next := range underWay {
			time.Sleep(time.Until(next.due))
			if _, err := to.Write(next.content); err != nil {
				from.Close()
			}
		}
	}()
	defer close(underWay)
	buffer := make([]byte, 64<<10)
	for {
		size, err := from.Read(buffer)
		if err != nil {
			return
		}
		underWay <- piece{bytes.Clone(buffer[:size]), time.Now().Add(by)}
	}
}
