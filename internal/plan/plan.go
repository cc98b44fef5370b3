// Package plan describes a change to a cluster as a value, and carries it out.
// It knows neither OLM version, so both share its consent, waiting and hop walking.
//
// An action builds a [Plan] of [Step]s, most of them with [Create], [Delete], [Wait]
// and [Walk]. [Execute] gets consent and runs them, each with the same [Run].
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
