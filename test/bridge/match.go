package bridge

import (
	"fmt"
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

// Path matches the requests that have text in their path.
func Path(text string) Match {
	return func(request *http.Request) bool { return strings.Contains(request.URL.Path, text) }
}

// EveryOther matches the first, third and so on of each method and path that match does.
func EveryOther(match Match) Match {
	var counts sync.Map
	return func(request *http.Request) bool {
		if !match(request) {
			return false
		}
		count, _ := counts.LoadOrStore(fmt.Sprint(request.Method, request.URL.Path, request.URL.Query().Get("labelSelector"), request.URL.Query().Get("fieldSelector"), Watches(request)), &atomic.Int64{})
		return count.(*atomic.Int64).Add(1)%2 == 1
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
