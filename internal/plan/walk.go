package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// Route is the way from an installed bundle to a target.
type Route struct {
	Package string
	From    graph.Entry
	// Hops ends with the target.
	Hops []graph.Entry
	// Uncharted routes know only their target. Each hop shows when OLM proposes it.
	Uncharted bool
	// Limit is the most hops that an uncharted route may take, or zero.
	Limit int
}

// Target returns where the route ends.
func (r Route) Target() graph.Entry {
	if len(r.Hops) == 0 {
		return r.From
	}
	return r.Hops[len(r.Hops)-1]
}

func (r Route) String() string {
	stops := []string{r.From.Version.String()}
	if r.Uncharted && len(r.Hops) > 0 {
		stops = append(stops, "…")
	}
	return strings.Join(append(stops, graph.Versions(r.Hops)...), " → ")
}

// MarshalJSON gives each bundle as a name and a version, without its edges.
func (r Route) MarshalJSON() ([]byte, error) {
	type stop struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	path := make([]stop, len(r.Hops))
	for i, hop := range r.Hops {
		path[i] = stop{hop.Name, hop.Version.String()}
	}
	return json.Marshal(struct {
		Package   string `json:"package"`
		From      stop   `json:"from"`
		Path      []stop `json:"path"`
		Uncharted bool   `json:"uncharted,omitempty"`
	}{r.Package, stop{r.From.Name, r.From.Version.String()}, path, r.Uncharted})
}

// Hop is one move that a Mover is asked to make.
type Hop struct {
	From, To graph.Entry
	// Loose allows any hop that does not pass To.
	Loose bool
}

// Accepts reports whether moving to the bundle makes this hop.
func (h Hop) Accepts(bundle graph.Entry) bool {
	return bundle.Name == h.To.Name || (h.Loose && bundle.Version.LT(h.To.Version))
}

// A Mover moves one operator by one hop, in the way of its OLM version.
type Mover interface {
	// Position returns the newest bundle that is installed, running or not.
	Position(context.Context) (graph.Entry, error)
	// Stage returns the steps that prepare for a hop, and describes the one that starts it.
	Stage(Hop) (preparations []Step, start Step)
	// Start checks a hop and sets it going.
	Start(context.Context, *Run, Hop) error
	// Settle waits until what was started runs.
	Settle(context.Context, *Run) error
}

// Walk returns the steps that follow a route, each hop running before the next
// starts. Unless wait is set, the last hop is only started.
func Walk(route Route, mover Mover, wait bool) []Step {
	if route.Uncharted && len(route.Hops) > 0 {
		return []Step{{
			Verb: VerbApprove, Description: fmt.Sprintf("Check and approve each hop of %s %s", route.Package, route),
			Do: func(ctx context.Context, run *Run) error { return explore(ctx, run, route, mover) },
		}}
	}
	var steps []Step
	from := route.From
	for i, to := range route.Hops {
		hop, ahead := Hop{From: from, To: to}, route.Hops[i:]
		preparations, step := mover.Stage(hop)
		step.Do = func(ctx context.Context, run *Run) error { return mover.Start(ctx, run, hop) }
		for _, each := range append(slices.Clip(preparations), step) {
			steps = append(steps, each.onlyAt(mover, hop, ahead))
		}
		if wait || len(ahead) > 1 {
			steps = append(steps, UntilRunning(to.Name, mover.Settle))
		}
		from = to
	}
	return steps
}

// onlyAt returns the step as one that runs only while the operator is where the hop begins.
func (s Step) onlyAt(mover Mover, hop Hop, ahead []graph.Entry) Step {
	do := s.Do
	s.Do = func(ctx context.Context, run *Run) error {
		position, err := mover.Position(ctx)
		switch {
		case err != nil:
			return err
		case position.Name == hop.From.Name:
			return do(ctx, run)
		case slices.ContainsFunc(ahead, func(e graph.Entry) bool { return e.Name == position.Name }):
			return nil // It went along with a neighbour, or another run took it there.
		default:
			return fmt.Errorf("something else has moved the operator to %s, off the planned path; run the command again", position.Name)
		}
	}
	return s
}

func explore(ctx context.Context, run *Run, route Route, mover Mover) error {
	for taken := 0; route.Limit == 0 || taken < route.Limit; taken++ {
		position, err := mover.Position(ctx)
		if err != nil || position.Name == route.Target().Name {
			return err
		}
		if err := mover.Start(ctx, run, Hop{From: position, To: route.Target(), Loose: true}); err != nil {
			return err
		}
		if err := mover.Settle(ctx, run); err != nil {
			return err
		}
	}
	return nil
}
