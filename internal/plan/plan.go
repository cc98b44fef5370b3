// Package plan describes a change to a cluster as a value, and carries it out.
// It knows neither OLM version, so both share its consent, waiting and hop walking.
package plan

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Plan is everything that a command will do. Making one writes nothing.
type Plan struct {
	Summary string `json:"summary"`
	// Routes are the upgrade paths that the steps follow.
	Routes   []Route         `json:"routes,omitempty"`
	Steps    []Step          `json:"steps"`
	Kept     []Kept          `json:"kept,omitempty"`
	Findings []check.Finding `json:"findings,omitempty"`
	// Destroys lists the user's own objects that would be lost. It calls for consent.
	Destroys []kube.Ref `json:"destroys,omitempty"`
	// Grants lists the permissions that a ServiceAccount would get. It calls for consent too.
	Grants []string `json:"grants,omitempty"`

	// Manifests are what to apply to get the same result without the plugin.
	Manifests []client.Object `json:"-"`
	// Rehearsed, if set, are the result lines of a dry run, and the plan itself is not its result.
	Rehearsed []string `json:"-"`
	// Aftermath is how to go on after a failure that left changes in place.
	Aftermath []advice.Fix `json:"-"`
}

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

// Kept is something that a removal leaves in place.
type Kept struct {
	Object kube.Ref `json:"object"`
	Reason string   `json:"reason"`
}

// Add appends steps.
func (p *Plan) Add(steps ...Step) { p.Steps = append(p.Steps, steps...) }

// Note appends findings.
func (p *Plan) Note(findings ...check.Finding) { p.Findings = append(p.Findings, findings...) }

// Keep records that an object stays, and why.
func (p *Plan) Keep(object kube.Ref, reason string) {
	p.Kept = append(p.Kept, Kept{Object: object, Reason: reason})
}

// Finish makes the last step so far do one more thing when it succeeds.
func (p *Plan) Finish(then func(context.Context, *Run) error) {
	last := &p.Steps[len(p.Steps)-1]
	do := last.Do
	last.Do = func(ctx context.Context, run *Run) error {
		if err := do(ctx, run); err != nil {
			return err
		}
		return then(ctx, run)
	}
}

// EndWith has the steps so far end with these result lines.
func (p *Plan) EndWith(lines ...string) {
	p.Finish(func(_ context.Context, run *Run) error {
		for _, line := range lines {
			run.Result(line)
		}
		return nil
	})
}

// Conclude is EndWith, with the same lines for a dry run. A plan without steps gets one that says so.
func (p *Plan) Conclude(lines ...string) {
	if len(p.Steps) == 0 {
		p.Add(Idle("Nothing to do"))
	}
	for _, line := range lines {
		p.Rehearsed = append(p.Rehearsed, line+" (dry run)")
	}
	p.EndWith(lines...)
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
