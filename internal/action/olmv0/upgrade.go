package olmv0

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// UpgradeRequest says what to upgrade, and how far. Empty fields change nothing.
type UpgradeRequest struct {
	Package  string
	All      bool
	Channel  string
	Version  graph.Selector
	Steps    int
	Approval v1alpha1.Approval
	Wait     bool
	Rules
}

// upgrade is an upgrade being planned.
type upgrade struct {
	*session
	request     UpgradeRequest
	plan        *plan.Plan
	state       olm.Namespace
	itineraries []*itinerary
	// stranded are the operators that --all cannot bring to their heads.
	stranded []string
}

// PlanUpgrade plans the upgrade of one operator, or of all in the namespace.
func PlanUpgrade(ctx context.Context, cluster *kube.Cluster, request UpgradeRequest) (*plan.Plan, error) {
	state, err := readNamespace(ctx, cluster, cluster.Namespace)
	if err != nil {
		return nil, err
	}
	u := &upgrade{session: newSession(cluster, state.Name, request.Rules), request: request, plan: &plan.Plan{Steps: []plan.Step{}}, state: state}
	reader := catalog.NewReader(cluster)
	defer reader.Close()
	if request.All {
		err = u.chartAll(ctx, reader)
	} else {
		err = u.chartOne(ctx, reader)
	}
	if err != nil {
		return nil, err
	}
	for _, it := range u.itineraries {
		if err := it.judge(ctx, u.plan, state); err != nil {
			return nil, err
		}
	}
	u.addSteps()
	return u.plan, u.failIfStranded()
}

// failIfStranded makes the command fail, once it has done what it can.
func (u *upgrade) failIfStranded() error {
	if len(u.stranded) == 0 {
		return nil
	}
	shortfall := fmt.Errorf("cannot bring %s to the head of the channel", strings.Join(u.stranded, ", "))
	if len(u.plan.Steps) == 0 {
		return &check.Failure{Cause: shortfall, Findings: u.plan.Findings}
	}
	u.plan.Finish(func(_ context.Context, run *plan.Run) error {
		run.Commit()
		return shortfall
	})
	return nil
}

func (u *upgrade) goal() goal {
	return goal{channel: u.request.Channel, version: u.request.Version, steps: u.request.Steps}
}

func (u *upgrade) chartOne(ctx context.Context, reader *catalog.Reader) error {
	operator, err := findInstalled(ctx, u.cluster, u.state, u.request.Package)
	if err != nil {
		return err
	}
	it, err := u.chart(ctx, reader, u.state, operator, u.goal())
	if err != nil {
		return err
	}
	u.itineraries = []*itinerary{it}
	switch hops := len(it.route.Hops); {
	case hops > 0 && it.route.Uncharted:
		u.plan.Summary = fmt.Sprintf("Upgrade %s in namespace %s", it.pkg, u.namespace)
	case hops > 0:
		u.plan.Summary = fmt.Sprintf("Upgrade %s in namespace %s, in %s", it.pkg, u.namespace, advice.Count(hops, "hop"))
	case u.request.Version.IsZero():
		u.plan.Summary = fmt.Sprintf("%s %s has no successor in channel %s", it.pkg, it.route.From.Version, cmp.Or(it.goal.channel, "(any)"))
	default:
		u.plan.Summary = fmt.Sprintf("%s is already at %s", it.pkg, it.route.From.Version)
	}
	return nil
}

// chartAll takes each operator as far as it can go, since one that cannot move should not hold up the rest.
func (u *upgrade) chartAll(ctx context.Context, reader *catalog.Reader) error {
	if isMissing(ctx, u.cluster, u.namespace) {
		return fmt.Errorf("namespace %q does not exist", u.namespace)
	}
	moving := 0
	for _, operator := range u.state.Operators() {
		if operator.Subscription() == nil {
			continue
		}
		it, err := u.chart(ctx, reader, u.state, operator, u.goal())
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			u.keepBack(operator.Package, err)
		}
		if it != nil {
			u.itineraries = append(u.itineraries, it)
			moving += min(len(it.route.Hops), 1)
		}
	}
	u.agreeToRoutes()
	u.plan.Summary = fmt.Sprintf("Upgrade %s in namespace %s", advice.Count(moving, "operator"), u.namespace)
	if moving == 0 {
		u.plan.Summary = fmt.Sprintf("No operator in namespace %s has a hop to take", u.namespace)
	}
	return nil
}

// agreeToRoutes lets each operator's plans carry the others along, but only on the routes that were shown.
func (u *upgrade) agreeToRoutes() {
	var hops []string
	for _, it := range u.itineraries {
		for _, hop := range it.route.Hops {
			hops = append(hops, hop.Name)
		}
		if it.route.Uncharted && it.route.Limit == 0 {
			u.rules.AlsoUpgrade = append(u.rules.AlsoUpgrade, it.pkg)
		}
	}
	for _, it := range u.itineraries {
		it.agreed, it.moved = slices.Clone(hops), nil
	}
}

func (u *upgrade) keepBack(pkg string, refusal error) {
	finding := check.Warnf(check.CodeVersion, "%s is kept back: %v", pkg, refusal)
	if explained, ok := errors.AsType[*advice.Error](refusal); ok {
		finding.Evidence = explained.Details
	}
	finding.Fix = advice.Do("See the ways forward.", advice.Plugin("upgrade", pkg, "--dry-run", "-n", u.namespace))
	u.plan.Note(finding)
	// A dependency that another operator pins is where it should be.
	if !errors.As(refusal, new(heldError)) {
		u.stranded = append(u.stranded, pkg)
	}
}

// policyFor returns the approval policy that an operator is left with. Stopping short means staying there.
func (u *upgrade) policyFor(it *itinerary) v1alpha1.Approval {
	pinned := !u.request.Version.IsZero() || (u.request.Steps > 0 && it.beyond)
	current := olm.IntendedApproval(it.subscription)
	switch {
	case u.request.Approval == v1alpha1.ApprovalAutomatic && pinned:
		u.plan.Note(warnOfDrift(it.route.Target().Version.String()))
	case u.request.Approval == "" && pinned && current == v1alpha1.ApprovalAutomatic:
		u.plan.Note(check.Warnf(codeApproval, "%s changes from Automatic to Manual approval, so that it stays at %s", it.pkg, it.route.Target().Version))
		return v1alpha1.ApprovalManual
	}
	return cmp.Or(u.request.Approval, current)
}

func (u *upgrade) addSteps() {
	policies := map[string]v1alpha1.Approval{}
	var packages []string
	for _, it := range u.itineraries {
		policy := u.policyFor(it)
		policies[it.pkg], packages = policy, append(packages, it.pkg)
		held := it.subscription.GetInstallPlanApproval() == v1alpha1.ApprovalManual && olm.IntendedApproval(it.subscription) == policy
		if busy := len(it.route.Hops) > 0 || it.goal.switching; !held && (busy || policy == v1alpha1.ApprovalManual) {
			// Whoever asks for Manual wants upgrades to stop, most of all when something fails.
			u.hold(u.plan, it.subscription, policy, u.request.Approval != v1alpha1.ApprovalManual)
		}
	}
	for i, it := range u.itineraries {
		// A later operator's plan cannot be vetted while this one still rolls out.
		it.walk(u.plan, u.state, u.request.Wait || i < len(u.itineraries)-1)
	}
	u.plan.Aftermath = []advice.Fix{advice.Do("The hops so far stay in place. Once the cause is gone, run the same command again.")}
	u.restorePolicies(policies, packages)
}

func (u *upgrade) restorePolicies(policies map[string]v1alpha1.Approval, packages []string) {
	back := &handOver{session: u.session, before: u.state, moving: map[string]string{}}
	for _, it := range u.itineraries {
		policy := policies[it.pkg]
		if policy != olm.IntendedApproval(it.subscription) {
			u.plan.Note(warnOfNeighbours(u.state, policy, packages...)...)
		}
		if policy == v1alpha1.ApprovalManual {
			back.staysManual = true
			continue
		}
		back.packages = append(back.packages, it.pkg)
		if len(it.route.Hops) > 0 || it.goal.switching || it.subscription.GetInstallPlanApproval() != policy {
			back.held = append(back.held, it.subscription)
		}
		if it.beyond && u.request.Wait && !it.route.Uncharted {
			back.moving[it.pkg] = it.route.Target().Name
		}
	}
	back.addTo(u.plan)
}
