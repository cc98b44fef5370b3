package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// retryPause grows with each attempt. It lets a restarted catalogd store its content again.
const retryPause = 500 * time.Millisecond

func (d *Catalogd) download(ctx context.Context, c *ocv1.ClusterCatalog, store cache) (*pack, error) {
	at, path, err := addressOf(c, d.namespace)
	if err != nil {
		return nil, err
	}
	served, err := d.services.get(at, func() (*service, error) { return findService(ctx, d.cluster, at) })
	for attempt := 1; err == nil; attempt++ {
		var content *pack
		content, err = fetchPack(ctx, served, path, store)
		if errors.As(err, new(*fs.PathError)) && store.dir != "" {
			// The cache's disk may be full.
			store = cache{}
			content, err = fetchPack(ctx, served, path, store)
		}
		if err == nil {
			if d.stillServes(ctx, c) {
				content.keep(store)
			}
			return content, nil
		}
		if !errors.As(err, new(transientError)) || attempt == streamAttempts {
			break
		}
		select {
		case <-time.After(time.Duration(attempt) * retryPause):
		case <-ctx.Done():
		}
		// Another pod may have taken over, or none may be ready yet.
		if now, err := findService(ctx, d.cluster, at); err == nil {
			served = now
		}
		err = context.Cause(ctx)
	}
	return nil, err
}

func fetchPack(ctx context.Context, from *service, path string, store cache) (*pack, error) {
	stream, err := from.get(ctx, path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = stream.Close() }()
	return buildPack(cuttable{stream}, store)
}

// stillServes reports whether a download is known to be the release that the catalog's status named before it.
func (d *Catalogd) stillServes(ctx context.Context, before *ocv1.ClusterCatalog) bool {
	after, _ := kube.Get[ocv1.ClusterCatalog](ctx, d.cluster, "", before.Name)
	return after != nil && releaseOf(after) == releaseOf(before)
}

// A transientError may not happen on the next attempt.
type transientError struct{ error }

func (e transientError) Unwrap() error { return e.error }

// cuttable tells a failure of the connection from one of the content.
type cuttable struct{ io.Reader }

func (c cuttable) Read(buffer []byte) (int, error) {
	n, err := c.Reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		err = transientError{fmt.Errorf("the download was cut off: %w", err)}
	}
	return n, err
}
