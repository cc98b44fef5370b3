package cluster

import (
	"io"
	"log"
	"net/http/httptest"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/kubectl-operator/kubectl-operator/test/internal/relay"
)

// serveRegistry runs an in-memory image registry in this process.
func (c *Cluster) serveRegistry() error {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	c.undo = append(c.undo, server.Close)
	c.config.Registry = server.Listener.Addr().String()

	socket, err := relay.Start("unix", c.config.RegistrySocket(), relay.To("tcp", c.config.Registry))
	if err != nil {
		return err
	}
	c.undo = append(c.undo, func() { socket.Close() })
	return nil
}
