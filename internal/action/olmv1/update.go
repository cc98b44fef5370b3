package olmv1

import (
	"context"
	"fmt"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// UpdateRequest says how an extension is to change.
type UpdateRequest struct {
	Subject
	Settings
	// Upgrade goes as far as the extension's range allows, and moves a pin to the newest version, pre-releases aside.
	Upgrade       bool
	SkipPreflight check.Overrides
	Yes, Wait     bool
}

// labelsOnly reports whether the request leaves alone what OLM installs.
func (r UpdateRequest) labelsOnly() bool { return !r.Upgrade && !r.setsSpec() }

// An update takes an extension from how it is to how it should be, and is its plan.Mover.
type update struct {
	*inspector
	request UpdateRequest
	plan    *plan.Plan
	// live is the extension at planning, and wanted what it is to become.
	live, wanted *ocv1.ClusterExtension

	// hops ends with the target. Without any, stay is the release that remains, if it is known.
	hops []*hop
	stay *hop
	// installer is nil unless it is a generated one.
	installer *installer
	// awaited names the bundles that end the next wait.
	awaited []string
}

// PlanUpdate plans a change to an extension, hop by hop where its version changes.
func PlanUpdate(ctx context.Context, cluster *kube.Cluster, request UpdateRequest) (*plan.Plan, error) {
	inspector, err := newInspector(ctx, cluster, request.SkipPreflight)
	if err != nil {
		return nil, err
	}
	defer inspector.close()
	u := &update{inspector: inspector, request: request, plan: &plan.Plan{}}
	if err := u.draft(ctx); err != nil {
		return nil, err
	}
	if u.request.labelsOnly() {
		u.planSteps()
		return u.plan, nil
	}
	if restoring, err := u.planRestoring(ctx); restoring != nil || err != nil {
		return restoring, err
	}
	if err = u.predict(ctx); isUnreadable(ctx, err) {
		err = u.proceedBlind(ctx, err)
	}
	if err != nil {
		return nil, err
	}
	u.planSteps()
	return u.plan, nil
}

func (u *update) draft(ctx context.Context) (err error) {
	if u.live, err = u.request.requireAmong(u.extensions); err != nil {
		return err
	}
	if u.live.DeletionTimestamp != nil {
		return fmt.Errorf("extension %q is being deleted", u.live.Name)
	}
	if err := u.request.fit(u.api); err != nil {
		return err
	}
	u.wanted = u.live.DeepCopy()
	u.resume(u.wanted)
	if err := u.request.apply(u.wanted); err != nil {
		return err
	}
	if u.installer, err = u.generatedInstaller(ctx, u.live); err != nil || !u.request.setsConfig() {
		return err
	}
	return requireWatched(ctx, u.cluster, u.wanted)
}

// resume takes up an unfinished walk, unless the update is only about labels.
func (u *update) resume(extension *ocv1.ClusterExtension) {
	if !u.request.labelsOnly() {
		unpin(extension)
	}
}

func (u *update) planSteps() {
	p, name := u.plan, u.live.Name
	p.Summary = "Update extension " + name
	p.Manifests = []client.Object{manifestOf(u.wanted)}
	p.Aftermath = []advice.Fix{debugFix(name)}
	changes := describeChanges(u.live, u.wanted)
	if len(changes) > 0 {
		note := check.Notef(check.CodeVersion, "extension %q changes", name)
		note.Evidence = changes
		p.Note(note)
	}
	waits := u.request.Wait && !u.request.labelsOnly()
	if len(u.hops) > 0 {
		u.planWalk()
	} else {
		u.planInPlace(waits)
	}
	if last := u.last(); u.installer != nil && last != nil && waits {
		p.Add(plan.Step{
			Verb: plan.VerbUpdate, Object: u.installer.ref(), Description: fmt.Sprintf("Limit %s to what %s needs", u.installer.ref(), last.Name),
			Do: func(ctx context.Context, _ *plan.Run) error { return u.installer.set(ctx, last.needs) },
		})
	}
	if u.movesPin() {
		// Planning moves it, unless there is no installed bundle to start from.
		leaveUnfinished(p, fmt.Sprintf("extension %q had no bundle installed, so its pin has not been moved yet", name))
		return
	}
	result := "updated"
	if len(u.hops) == 0 && len(changes) == 0 && len(p.Grants) == 0 {
		result, p.Summary = "unchanged", fmt.Sprintf("Extension %s is up to date", name)
	} else if !u.request.Wait {
		p.Note(notWaiting(name))
	}
	p.Conclude(fmt.Sprintf("extension %q %s", name, result))
}

func (u *update) last() *hop {
	if len(u.hops) == 0 {
		return u.stay
	}
	return u.hops[len(u.hops)-1]
}

func (u *update) planWalk() {
	p, installed := u.plan, olm.InstalledBundle(u.live)
	route := plan.Route{Package: olm.PackageOf(u.live), From: installed}
	for _, each := range u.hops {
		route.Hops = append(route.Hops, each.Entry)
	}
	p.Routes, p.Summary = []plan.Route{route}, fmt.Sprintf("Update extension %s to %s", u.live.Name, route.Target().Name)
	u.awaited = u.namesFrom(0)
	if u.request.Wait && isOnItsWay(u.live) && olm.SourceOf(u.live).Version == graph.Exactly(installed.Version).String() {
		// The hop at which an earlier run ended must run before the next one starts.
		p.Add(plan.UntilRunning(installed.Name, newRollout(u.cluster, u.live.Name).await))
	}
	if filter, _ := olm.FilterOf(u.live); !filter.Range.IsPin() && len(u.hops[0].preparations) > 0 {
		p.Add(u.holdStep(installed))
	}
	p.Add(plan.Walk(route, u, u.request.Wait)...)
	// If OLM was ahead of the walk, no hop has written the final settings.
	p.Finish(func(ctx context.Context, _ *plan.Run) error { return u.write(ctx, nil) })
}

// planInPlace changes an extension whose bundle stays, or that has none yet.
func (u *update) planInPlace(wait bool) {
	r := newRollout(u.cluster, u.live.Name)
	if u.stay != nil {
		r.accepted = []string{u.stay.Name}
		u.plan.Add(u.stay.preparations...)
	}
	r.nudged = equality.Semantic.DeepEqual(u.live.Spec, u.wanted.Spec)
	step := u.writeStep("Update " + kube.RefTo(u.live).String())
	step.Do = func(ctx context.Context, _ *plan.Run) error { return u.write(ctx, nil) }
	if u.stay != nil && u.live.Status.Install == nil {
		step = step.Provided(func(ctx context.Context) error { return u.guardLosses(ctx, u.stay) })
	}
	if !equality.Semantic.DeepEqual(u.live, u.wanted) || (wait && !olm.IsApplied(u.live)) {
		u.plan.Add(step.Committing())
	}
	if wait {
		u.plan.Add(r.step())
	}
}
