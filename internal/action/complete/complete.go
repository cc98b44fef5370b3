// Package complete finds the words that may come next on a command line.
package complete

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

const (
	// patience leaves kubectl and the shell their share of two seconds.
	patience = 1500 * time.Millisecond
	// tidying is for a source that ran out of time to remove half a download.
	tidying = 100 * time.Millisecond
)

// Line is what has been typed so far.
type Line struct {
	Connection *kube.Flags
	// Word is the start of the word to complete.
	Word string

	Package, Name                      string
	Channels                           []string
	Catalog                            catalog.Ref
	CatalogSelector, CatalogdNamespace string
	FromCatalog                        string
	AllNamespaces                      bool
}

// A Source returns the words that fit a place on the line, whatever they start with.
type Source func(context.Context, Line) ([]string, error)

// Suggest returns the source's words that continue the line's. It has none if
// the source fails or is slow.
func Suggest(ctx context.Context, source Source, line Line) []string {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// A credential plugin heeds no deadline, so the source may have to be left behind.
	answer := make(chan []string, 1)
	go func() {
		words, err := source(ctx, line)
		if err != nil {
			words = nil
		}
		answer <- words
	}()
	select {
	case words := <-answer:
		return line.continuations(words)
	case <-time.After(patience + tidying):
		return nil
	}
}

// continuations leaves out what needs quoting: the words come from catalogs, and some shells expand them.
func (l Line) continuations(words []string) []string {
	var kept []string
	seen := map[string]bool{}
	for _, word := range words {
		if strings.HasPrefix(word, l.Word) && !seen[word] && advice.ShellWords(word) == word {
			kept, seen[word] = append(kept, word), true
		}
	}
	return kept
}

// Words is a source that always has the same words.
func Words(words ...string) Source {
	return func(context.Context, Line) ([]string, error) { return words, nil }
}

// Several completes the last item of a comma-separated list, and repeats none.
func Several(source Source) Source {
	return func(ctx context.Context, line Line) ([]string, error) {
		head := line.Word[:strings.LastIndex(line.Word, ",")+1]
		words, err := after(ctx, head, source, line)
		return slices.DeleteFunc(words, func(word string) bool {
			return slices.Contains(strings.Split(head, ","), strings.TrimPrefix(word, head))
		}), err
	}
}

// after completes what follows a head, with which the line's word starts.
func after(ctx context.Context, head string, source Source, line Line) ([]string, error) {
	line.Word = strings.TrimPrefix(line.Word, head)
	words, err := source(ctx, line)
	return each(words, func(word string) string { return head + word }), err
}

// onCluster is a source that needs a connection.
func onCluster(read func(context.Context, *kube.Cluster, Line) ([]string, error)) Source {
	return func(ctx context.Context, line Line) ([]string, error) {
		cluster, err := line.Connection.Connect()
		if err != nil {
			return nil, err
		}
		return read(ctx, cluster, line)
	}
}

// namespace returns where to look, which is empty for everywhere.
func (l Line) namespace(cluster *kube.Cluster) string {
	if l.AllNamespaces {
		return ""
	}
	return cluster.Namespace
}

func each[T any](items []T, word func(T) string) []string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = word(item)
	}
	return words
}
