package bridge

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Complaint is in the message of each error that the bridge makes up.
const Complaint = "the bridge is out of order"

// Answer fails a request as the API server would, without passing it on.
func Answer(code int) Fault {
	return func(response http.ResponseWriter, request *http.Request, _ http.Handler) {
		if code == http.StatusTooManyRequests {
			response.Header().Set("Retry-After", "1")
		}
		response.Header().Set("Content-Type", "application/json")
		response.WriteHeader(code)
		_ = json.NewEncoder(response).Encode(status(code, request)) // The client may be gone.
	}
}

// Expire answers a watch as the API server does when it has forgotten the resource version.
func Expire(response http.ResponseWriter, request *http.Request, _ http.Handler) {
	gone := status(http.StatusGone, request)
	gone.Reason = metav1.StatusReasonExpired
	response.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(response).Encode(struct { // The client may be gone.
		Type   string        `json:"type"`
		Object metav1.Status `json:"object"`
	}{"ERROR", gone})
}

func status(code int, request *http.Request) metav1.Status {
	// As a GET, so that 409 means a conflict and not "already exists".
	made := apierrors.NewGenericServerResponse(code, http.MethodGet, schema.GroupResource{}, "", "", 0, false).Status()
	made.APIVersion, made.Kind, made.Message = "v1", "Status", Complaint+" for "+request.URL.Path
	return made
}

// Drop breaks a response off, with no proper end, once it has lasted a while.
func Drop(after time.Duration) Fault {
	return func(response http.ResponseWriter, request *http.Request, next http.Handler) {
		ctx, cancel := context.WithTimeout(request.Context(), after)
		defer cancel()
		next.ServeHTTP(response, request.WithContext(ctx))
	}
}

// Hang never answers.
func Hang(_ http.ResponseWriter, request *http.Request, _ http.Handler) {
	// The server notices that a client has left only once the body is read.
	_, _ = io.Copy(io.Discard, request.Body)
	<-request.Context().Done()
}

// AfterEachWrite calls decide, one at a time, when a write has taken effect and
// the client has yet to hear of it. A Fault that it returns answers in place of the server.
func AfterEachWrite(decide func(*http.Request) Fault) Fault {
	var mutex sync.Mutex
	return On(Writes, func(response http.ResponseWriter, request *http.Request, next http.Handler) {
		mutex.Lock()
		defer mutex.Unlock()
		// A client that has been stopped may have had other writes under way.
		if request.Context().Err() != nil {
			return
		}
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, request)
		if answer.Code < http.StatusBadRequest {
			if fault := decide(request); fault != nil {
				fault(response, request, next)
				return
			}
		}
		maps.Copy(response.Header(), answer.Header())
		response.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(response) // The client may be gone.
	})
}

// Cut closes a port-forward once it has brought the client so many bytes, and calls struck.
func Cut(after int, struck func()) Fault {
	return On(PortForwards, func(response http.ResponseWriter, request *http.Request, next http.Handler) {
		next.ServeHTTP(&cutTunnel{ResponseWriter: response, left: after, struck: struck}, request)
	})
}

type cutTunnel struct {
	http.ResponseWriter
	left   int
	struck func()
}

func (t *cutTunnel) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(t.ResponseWriter).Hijack()
	return cutConn{conn, t}, buffers, err
}

type cutConn struct {
	net.Conn
	tunnel *cutTunnel
}

func (c cutConn) Write(content []byte) (int, error) {
	size, err := c.Conn.Write(content[:min(len(content), c.tunnel.left)])
	if c.tunnel.left -= size; c.tunnel.left == 0 {
		c.tunnel.struck()
		return size, errors.Join(net.ErrClosed, c.Close())
	}
	return size, err
}
