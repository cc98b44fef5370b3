package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Reporter is how a running plan speaks to the user.
type Reporter interface {
	// Begin and End enclose each step.
	Begin(description string)
	End(err error)
	// Blocked names what the step is waiting for.
	Blocked(blocker string)
	// Result is a line that scripts may read.
	Result(line string)
	Note(findings ...check.Finding)
	// Confirm asks a question. It returns ErrNobodyToAsk without a terminal.
	Confirm(ctx context.Context, question string, details []string) (bool, error)
}

var (
	// ErrNobodyToAsk says that a question came up with no terminal to ask it at.
	ErrNobodyToAsk = errors.New("there is no terminal to ask at")
	// ErrInterrupted is the cause of a context that the user cancelled.
	ErrInterrupted = errors.New("interrupted")
)

// Options govern the execution of a plan.
type Options struct {
	// Yes gives consent to what the plan destroys or grants.
	Yes bool
	// Question, if set, asks for consent to the steps themselves, although they destroy nothing.
	Question string
	// CleanupTimeout bounds the undoing of a failed run. Zero sets no bound.
	CleanupTimeout time.Duration
}

// Run is a plan in execution, as its steps see it.
type Run struct {
	Reporter
	undo      []undo
	committed bool
}

type undo struct {
	description string
	do          func(context.Context) error
}

// Resultf reports a result line.
func (r *Run) Resultf(format string, args ...any) { r.Result(fmt.Sprintf(format, args...)) }

// Announce reports the result line for a change to an object.
func (r *Run) Announce(object kube.Ref, change string) {
	r.Resultf("%s %q %s", strings.ToLower(object.Kind), object.Name, change)
}

// OnFailure registers how to take back a write, should the run fail before Commit.
func (r *Run) OnFailure(description string, do func(context.Context) error) {
	if !r.committed {
		r.undo = append(r.undo, undo{description, do})
	}
}

// Commit marks the point from which the cluster may hold data that depends on
// this run, so that a failure must leave everything in place.
func (r *Run) Commit() { r.undo, r.committed = nil, true }

// Execute gets consent and runs the steps in order.
func Execute(ctx context.Context, plan *Plan, reporter Reporter, options Options) error {
	if err := consent(ctx, plan, reporter, options); err != nil {
		return err
	}
	run := &Run{Reporter: reporter}
	for _, step := range plan.Steps {
		reporter.Begin(step.Description)
		err := step.Do(ctx, run)
		reporter.End(err)
		if err != nil {
			return run.fail(ctx, plan, step, options, err)
		}
	}
	return nil
}

func (r *Run) fail(ctx context.Context, plan *Plan, step Step, options Options, cause error) error {
	// An interrupted command ends at once. What it leaves is where the next run starts.
	if errors.Is(context.Cause(ctx), ErrInterrupted) {
		return advice.Errorf("%w at the step %q", ErrInterrupted, step.Description).
			Try("The steps before it are done. Run the same command again to finish.")
	}
	failure := advice.On(cause)
	if r.committed {
		failure.Fixes = plan.Aftermath
		return failure
	}
	ctx = context.WithoutCancel(ctx)
	if options.CleanupTimeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, options.CleanupTimeout)
		defer cancel()
	}
	for _, undo := range slices.Backward(r.undo) {
		r.Begin("Clean up: " + undo.description)
		err := undo.do(ctx)
		r.End(err)
		if err != nil {
			failure.Detail(fmt.Sprintf("could not %s: %v", undo.description, err))
		}
	}
	return failure
}

// Rehearse submits those writes of a plan that need no answer from OLM, as a server-side dry run.
func Rehearse(ctx context.Context, plan *Plan) error {
	untried := 0
	for _, step := range plan.Steps {
		if step.Try == nil {
			if step.Verb != VerbWait {
				untried++
			}
			continue
		}
		if err := step.Try(ctx); err != nil {
			return fmt.Errorf("the server refused the step %q: %w", step.Description, err)
		}
	}
	if untried > 0 {
		plan.Note(check.NotRun(advice.Count(untried, "step")+" could only be predicted, since a dry run stores nothing for later steps or for OLM to act on", "server-dry-run")...)
	}
	return nil
}
