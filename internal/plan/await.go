package plan

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
)

// forgetAfter is how long a fault must be absent to count as cleared. A failing
// CSV or pod keeps passing through states that look healthy.
const forgetAfter = 15 * time.Second

// Progress is one look at what a wait is waiting for.
type Progress struct {
	Done bool
	// Lasting is how long Done must hold without a break.
	Lasting time.Duration
	// Blocker says in a few words what has yet to happen.
	Blocker string
	// Faults are what is wrong right now, the earliest cause first.
	Faults []diagnose.Finding
	// LookAgain asks for another look after this long, even if nothing changes.
	LookAgain time.Duration
}

// Await looks after each change until the wait is done, a fault has outlasted
// its patience, or the context ends. Its error carries the faults.
func (r *Run) Await(ctx context.Context, changed <-chan struct{}, look func() (Progress, error)) error {
	var clock waitClock
	var last Progress
	expired := func() error {
		return explained(fmt.Errorf("%w waiting for %s", context.Cause(ctx), last.Blocker), last.Faults)
	}
	for {
		progress, err := look()
		if err != nil && ctx.Err() != nil && last.Blocker != "" {
			// The request that time ran out on says less than the wait does.
			return expired()
		}
		if err != nil {
			return err
		}
		last = progress
		verdict, after := clock.judge(progress, time.Now())
		switch verdict {
		case succeeded:
			return nil
		case hopeless:
			return explained(errors.New("gave up waiting for "+progress.Blocker), progress.Faults)
		case undecided:
			r.Blocked(progress.headline())
		}
		var alarm <-chan time.Time
		if after > 0 {
			alarm = time.After(after)
		}
		select {
		case <-changed:
		case <-alarm:
		case <-ctx.Done():
			return expired()
		}
	}
}

func (p Progress) headline() string {
	if len(p.Faults) > 0 {
		return p.Faults[0].Summary
	}
	return "waiting for " + p.Blocker
}

func explained(cause error, faults []diagnose.Finding) error {
	failure := &check.Failure{Cause: cause}
	for _, fault := range faults {
		failure.Findings = append(failure.Findings, fault.Finding)
	}
	return failure
}

type verdict int

const (
	undecided verdict = iota
	succeeded
	hopeless
)

// waitClock remembers for how long success and each fault have lasted.
type waitClock struct {
	doneSince time.Time
	faults    map[faultKey]*sighting
}

type faultKey struct {
	code check.Code
	pkg  string
}

type sighting struct{ first, cleared time.Time }

// judge returns the verdict and, if time alone could change it, how soon.
func (c *waitClock) judge(progress Progress, now time.Time) (verdict, time.Duration) {
	if progress.Done {
		if c.doneSince.IsZero() {
			c.doneSince = now
		}
		if remaining := progress.Lasting - now.Sub(c.doneSince); remaining > 0 {
			return undecided, remaining
		}
		return succeeded, 0
	}
	c.doneSince = time.Time{}
	c.record(progress.Faults, now)
	after := progress.LookAgain
	for _, fault := range progress.Faults {
		if fault.Patience == 0 {
			continue
		}
		remaining := fault.Patience - now.Sub(c.faults[faultKey{fault.Code, fault.Package}].first)
		if remaining <= 0 {
			return hopeless, 0
		}
		if after == 0 || remaining < after {
			after = remaining
		}
	}
	return undecided, after
}

func (c *waitClock) record(faults []diagnose.Finding, now time.Time) {
	current := map[faultKey]*sighting{}
	for _, fault := range faults {
		current[faultKey{fault.Code, fault.Package}] = &sighting{first: now}
	}
	for key, seen := range c.faults {
		if seen.cleared.IsZero() {
			seen.cleared = now
		}
		if now.Sub(seen.cleared) >= forgetAfter {
			continue
		}
		if present, ok := current[key]; ok {
			present.first = seen.first
		} else {
			current[key] = seen
		}
	}
	c.faults = current
}
