package kube

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// longSilence tells a request that went unanswered from one that was merely under way.
	longSilence    = 2 * time.Second
	mostTroubles   = 3
	longestFailure = 16 << 10
)

// troubles is a transport that remembers which requests have yet to succeed.
// Retries hide their failures, and after a timeout those may be the whole story.
type troubles struct {
	next  http.RoundTripper
	mutex sync.Mutex
	// open has an entry for each action, such as "GET /version", until it gets a proper answer.
	open map[string]trouble
}

type trouble struct {
	asked, abandoned time.Time
	failure          string
}

// Troubles describes the requests whose last try failed, or has long gone unanswered.
func (c *Cluster) Troubles() []string { return c.troubles.list(time.Now()) }

func (t *troubles) list(now time.Time) (lines []string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, action := range slices.Sorted(maps.Keys(t.open)) {
		if each := t.open[action]; each.failure != "" {
			lines = append(lines, action+" failed: "+each.failure)
		} else if cmp.Or(each.abandoned, now).Sub(each.asked) >= longSilence {
			lines = append(lines, action+" got no answer from the API server")
		}
	}
	return lines[:min(len(lines), mostTroubles)]
}

func (t *troubles) RoundTrip(request *http.Request) (*http.Response, error) {
	action := request.Method + " " + request.URL.Path
	if request.URL.Query().Has("watch") {
		action = "WATCH " + request.URL.Path
	}
	t.note(action, func(entry *trouble) { entry.asked, entry.abandoned = time.Now(), time.Time{} })
	response, err := roundTripUntilDone(t.next, request)
	switch {
	case request.Context().Err() != nil:
		t.note(action, func(entry *trouble) { entry.abandoned = time.Now() })
	case err != nil:
		t.note(action, func(entry *trouble) { entry.failure = err.Error() })
	case response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError:
		failure := peekAtFailure(response)
		t.note(action, func(entry *trouble) { entry.failure = failure })
	default:
		t.mutex.Lock()
		defer t.mutex.Unlock()
		delete(t.open, action)
	}
	return response, err
}

func (t *troubles) note(action string, change func(*trouble)) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	// A concurrent request may have closed the entry.
	entry := cmp.Or(t.open[action], trouble{asked: time.Now()})
	change(&entry)
	t.open[action] = entry
}

// peekAtFailure leaves the body for the client to read.
func peekAtFailure(response *http.Response) string {
	start, _ := io.ReadAll(io.LimitReader(response.Body, longestFailure))
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(start), response.Body), response.Body}
	var status metav1.Status
	if json.Unmarshal(start, &status) == nil && status.Message != "" {
		return response.Status + ": " + status.Message
	}
	return response.Status
}
