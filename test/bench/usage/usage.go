// Package usage is what the meter tells the benchmark.
package usage

import "time"

// Usage is what one process cost.
type Usage struct {
	Wall, CPU time.Duration
	// Memory is the peak of the resident set, in bytes.
	Memory int64
}
