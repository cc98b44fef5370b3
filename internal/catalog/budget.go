package catalog

import (
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// A budget is how much may still be read.
type budget struct {
	left   int64
	excess error
}

func newBudget(what string, limit int64) *budget {
	return &budget{left: limit, excess: tooLarge(what, limit)}
}

// limit is io.LimitReader, but to exceed the budget is an error and not the end.
func (b *budget) limit(from io.Reader) io.Reader { return limitedReader{from, b} }

type limitedReader struct {
	io.Reader
	*budget
}

func (l limitedReader) Read(buffer []byte) (int, error) {
	n, err := l.Reader.Read(buffer)
	if l.left -= int64(n); l.left < 0 {
		return 0, l.excess
	}
	return n, err
}

// limitedImage also counts the files that later layers hide.
type limitedImage struct {
	v1.Image
	budget *budget
}

func (i limitedImage) Layers() ([]v1.Layer, error) {
	layers, err := i.Image.Layers()
	limited := make([]v1.Layer, len(layers))
	for j, layer := range layers {
		limited[j] = limitedLayer{layer, i.budget}
	}
	return limited, err
}

type limitedLayer struct {
	v1.Layer
	budget *budget
}

func (l limitedLayer) Uncompressed() (io.ReadCloser, error) {
	content, err := l.Layer.Uncompressed()
	return struct {
		io.Reader
		io.Closer
	}{l.budget.limit(content), content}, err
}
