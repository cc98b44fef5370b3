// Package startup, when imported, puts off the first garbage collection.
//
// The Kubernetes libraries allocate more while they initialise than Go's first
// collection waits for, and little of it is garbage. Go initialises packages in
// the order of their paths once their imports are ready, so this one, which
// imports next to nothing, comes before them.
package startup

import (
	"os"
	"runtime"
	"runtime/debug"
)

// patientPercent makes the first collection wait for 16 MB instead of 4.
const patientPercent = 400

func init() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(patientPercent)
		// The first collection finds this object unreachable.
		runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}
