package harness

import (
	"crypto/rand"
	"strings"
	"sync"
)

var drawnIDs sync.Map

// drawID returns random letters and digits that this process has not drawn before.
// Short ones would otherwise repeat, and a namespace outlasts its spec.
func drawID(length int) string {
	for {
		id := strings.ToLower(rand.Text()[:length])
		if _, drawn := drawnIDs.LoadOrStore(id, true); !drawn {
			return id
		}
	}
}
