// Package startup, when imported, paces the garbage collector for a short command.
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

const (
	// patientPercent makes the first collection wait for 12 MB instead of 4. Most commands end before that.
	patientPercent = 300
	// thriftyPercent suits the others, which stream far more than they keep.
	thriftyPercent = 40
)

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(patientPercent)
		// The first collection finds this object unreachable.
		runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, thriftyPercent)
	}
}
