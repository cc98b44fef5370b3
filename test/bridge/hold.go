package bridge

import (
	"net/http"
	"sync"
)

// A Hold keeps one request back, so that a spec can act at that very point of a command.
type Hold struct {
	match             Match
	reached, released chan struct{}
	first             sync.Once
}

// HoldFirst returns a Hold for the first request that matches.
func HoldFirst(match Match) *Hold {
	return &Hold{match: match, reached: make(chan struct{}), released: make(chan struct{})}
}

// Reached is closed once the request has come.
func (h *Hold) Reached() <-chan struct{} { return h.reached }

// Release lets the request go on.
func (h *Hold) Release() { close(h.released) }

// Fault is the Hold, for a bridge.
func (h *Hold) Fault(response http.ResponseWriter, request *http.Request, next http.Handler) {
	if h.match(request) {
		h.first.Do(func() {
			close(h.reached)
			select {
			case <-h.released:
			case <-request.Context().Done():
			}
		})
	}
	next.ServeHTTP(response, request)
}
