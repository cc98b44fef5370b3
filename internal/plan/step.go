package plan

import (
	"context"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Verb is the kind of a step.
type Verb string

// The verbs.
const (
	VerbCreate  Verb = "create"
	VerbUpdate  Verb = "update"
	VerbApprove Verb = "approve"
	VerbWait    Verb = "wait"
	VerbDelete  Verb = "delete"
)

// Step is one action. Each must be safe to run again after any interruption.
type Step struct {
	Verb        Verb     `json:"action"`
	Object      kube.Ref `json:"object,omitzero"`
	Description string   `json:"description"`

	Do func(context.Context, *Run) error `json:"-"`
	// Try submits the step's write as a server-side dry run. It is nil for
	// steps that depend on what OLM does next.
	Try func(context.Context) error `json:"-"`
}

// Wait returns a step that waits.
func Wait(description string, do func(context.Context, *Run) error) Step {
	return Step{Verb: VerbWait, Description: description, Do: do}
}

// UntilRunning returns the step that waits for an operator or a bundle to run.
func UntilRunning(what string, await func(context.Context, *Run) error) Step {
	return Wait("Wait until "+what+" runs", await)
}

// Idle returns a step that only tells the user that there is no work.
func Idle(description string) Step {
	return Wait(description, func(context.Context, *Run) error { return nil })
}

// Quiet returns the step without its own result lines.
func (s Step) Quiet() Step {
	do := s.Do
	s.Do = func(ctx context.Context, run *Run) error {
		loud := run.Reporter
		defer func() { run.Reporter = loud }()
		run.Reporter = quiet{loud}
		return do(ctx, run)
	}
	return s
}

type quiet struct{ Reporter }

func (quiet) Result(string) {}

// Provided returns the step with a last check before it, for what may have changed since planning.
func (s Step) Provided(guard func(context.Context) error) Step {
	do := s.Do
	s.Do = func(ctx context.Context, run *Run) error {
		if err := guard(ctx); err != nil {
			return err
		}
		return do(ctx, run)
	}
	return s
}

// Committing returns the step as one after whose start a failure undoes nothing.
func (s Step) Committing() Step {
	do := s.Do
	s.Do = func(ctx context.Context, run *Run) error {
		run.Commit()
		return do(ctx, run)
	}
	return s
}
