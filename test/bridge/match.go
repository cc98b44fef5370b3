package bridge

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
)

// A Match picks requests.
type Match func(*http.Request) bool

// Any matches every request.
func Any(*http.Request) bool { return true }

// Watches matches the start of a watch.
func Watches(request *http.Request) bool { return request.URL.Query().Get("watch") == "true" }

// PortForwards matches the start of a port-forward.
func PortForwards(request *http.Request) bool {
	return strings.HasSuffix(request.URL.Path, "/portforward")
}

// Writes matches what changes the cluster.
func Writes(request *http.Request) bool {
	return request.Method != http.MethodGet && !PortForwards(request) && !request.URL.Query().Has("dryRun") &&
		!strings.HasPrefix(request.URL.Path, "/apis/authorization.k8s.io/")
}

// Edits matches the writes to an object that exists.
func Edits(request *http.Request) bool {
	return Writes(request) && (request.Method == http.MethodPut || request.Method == http.MethodPatch)
}

// Reads matches what is answered at once and changes nothing.
func Reads(request *http.Request) bool {
	return request.Method == http.MethodGet && !Watches(request) && !PortForwards(request)
}

// Turns matches those of match's requests whose number, counted from 1, pick accepts.
func Turns(match Match, pick func(turn int) bool) Match {
	var count atomic.Int64
	return func(request *http.Request) bool { return match(request) && pick(int(count.Add(1))) }
}

// FirstTries matches the requests of match, but not the repetition of one that it has just matched.
func FirstTries(match Match) Match {
	var failed sync.Map
	return func(request *http.Request) bool {
		if !match(request) {
			return false
		}
		query := request.URL.Query()
		key := [...]string{request.Method, request.URL.Path, query.Get("labelSelector"), query.Get("fieldSelector")}
		_, repeated := failed.LoadOrStore(key, true)
		if repeated {
			failed.Delete(key)
		}
		return !repeated
	}
}

// Counted adds to count each time that match does, so a spec can tell that its fault struck.
func Counted(match Match, count *atomic.Int64) Match {
	return func(request *http.Request) bool {
		matched := match(request)
		if matched {
			count.Add(1)
		}
		return matched
	}
}

// On limits a fault to some requests.
func On(match Match, fault Fault) Fault {
	return func(response http.ResponseWriter, request *http.Request, next http.Handler) {
		if match(request) {
			fault(response, request, next)
		} else {
			next.ServeHTTP(response, request)
		}
	}
}
