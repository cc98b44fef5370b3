package node

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	corev1 "k8s.io/api/core/v1"
)

// Labels on an operator's image that tell the node how its pod behaves.
const (
	// CrashLabel holds what the container prints before it exits with 1.
	CrashLabel = "test.kubectl-operator.crash"
	// ReadyAfterLabel holds how long the container takes to get ready.
	ReadyAfterLabel = "test.kubectl-operator.ready-after"
)

type image struct {
	id     string
	labels map[string]string
	// content is nil for an image that is only assumed to exist.
	content v1.Image
}

// pullImages retries until it has every image, or the pod is deleted.
func (w *podWorker) pullImages(ctx context.Context) bool {
	for _, container := range slices.Concat(w.pod.Spec.InitContainers, w.pod.Spec.Containers) {
		for attempt := 0; ; attempt++ {
			pulled, err := w.pull(ctx, container)
			if err == nil {
				w.images[container.Image] = pulled
				break
			}
			if attempt < 2 {
				w.reportPullFailure(ctx, container, err, attempt > 0)
			}
			if !sleep(ctx, time.Second<<min(attempt, 2)) {
				return false
			}
		}
	}
	return true
}

// pull assumes that images of other registries exist, unless their files are needed.
func (w *podWorker) pull(ctx context.Context, container corev1.Container) (image, error) {
	if !strings.HasPrefix(container.Image, w.Registry+"/") && container.Name != w.contentContainer().Name {
		repository, _, _ := strings.Cut(container.Image, "@")
		return image{id: fmt.Sprintf("%s@sha256:%x", repository, sha256.Sum256([]byte(container.Image)))}, nil
	}
	ref, err := name.ParseReference(container.Image)
	if err != nil {
		return image{}, err
	}
	content, err := remote.Image(ref, remote.WithContext(ctx))
	if err != nil {
		return image{}, err
	}
	digest, err := content.Digest()
	if err != nil {
		return image{}, err
	}
	config, err := content.ConfigFile()
	if err != nil {
		return image{}, err
	}
	return image{id: ref.Context().Digest(digest.String()).String(), labels: config.Config.Labels, content: content}, nil
}

// unpack writes the image's regular files under dir.
func (i image) unpack(dir string) error {
	stream := mutate.Extract(i.content)
	defer stream.Close()
	archive := tar.NewReader(stream)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		content, err := io.ReadAll(archive)
		if err != nil {
			return err
		}
		path := filepath.Join(dir, filepath.Clean("/"+header.Name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
}
