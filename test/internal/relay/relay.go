// Package relay copies bytes between connections.
package relay

import (
	"io"
	"net"
)

// Dialer opens the far end of a relayed connection.
type Dialer func() (net.Conn, error)

// To dials a fixed address.
func To(network, address string) Dialer {
	return func() (net.Conn, error) { return net.Dial(network, address) }
}

// Start listens on an address and relays each connection, until the returned
// listener is closed.
func Start(network, address string, dial Dialer) (net.Listener, error) {
	listener, err := net.Listen(network, address)
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer near.Close()
				if far, err := dial(); err == nil {
					Join(near, far)
				}
			}()
		}
	}()
	return listener, nil
}

// Join copies both ways until either side ends, then closes both.
func Join(a, b io.ReadWriteCloser) {
	defer a.Close()
	defer b.Close()
	ended := make(chan struct{}, 2)
	pump := func(to io.Writer, from io.Reader) {
		_, _ = io.Copy(to, from)
		ended <- struct{}{}
	}
	go pump(a, b)
	go pump(b, a)
	<-ended
}
