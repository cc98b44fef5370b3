package olmv0

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/resolve"
)

// A forecaster predicts what OLM will do about the dependencies in a namespace.
// It opens the other catalogs only when a requirement is open.
type forecaster struct {
	reader *catalog.Reader
	state  olm.Namespace
	// home is the catalog of the operator in question.
	home *catalog.Catalog

	catalogs []*catalog.Catalog
	// blind says why a conflict cannot be trusted, or is empty.
	blind string
}

// forecast is the namespace once a bundle is in.
type forecast struct {
	members []resolve.Member
	// added are the new dependencies, and moved the neighbours that must upgrade.
	added, moved []resolve.Member
	findings     []check.Finding
}

// installedMembers returns what the namespace has, or is about to get, besides one package.
func installedMembers(state olm.Namespace, except string) []resolve.Member {
	var members []resolve.Member
	for _, operator := range state.Operators() {
		var member resolve.Member
		if subscription := operator.Subscription(); subscription != nil {
			member.Catalog = olm.CatalogOf(subscription)
		}
		if operator.CSV() != nil {
			member.Traits = operator.Traits()
		} else if waiting := state.BestWaitingPlan(operator.Package); waiting != nil {
			change, _ := olm.ChangeTo(waiting, operator.Package)
			member.Traits = change.Traits
		}
		if member.Name != "" && operator.Package != except {
			members = append(members, member)
		}
	}
	return members
}

// admit predicts the effect of putting a bundle of the home catalog among the
// neighbours. It fails with a *resolve.Conflict if OLM would not do so.
func (f *forecaster) admit(ctx context.Context, neighbours []resolve.Member, bundle olm.Traits) (forecast, error) {
	var result forecast
	if f.home.Uncharted != "" {
		result.findings = check.NotRun("the catalog's dependencies cannot be read", check.CodeDependencies)
		return result, nil
	}
	for _, requirement := range bundle.Requires {
		if !requirement.Decidable() {
			result.findings = append(result.findings, check.NotRun(fmt.Sprintf("%s requires %s, which only OLM can evaluate", bundle.Name, requirement), check.CodeDependencies)...)
		}
	}
	members := append(slices.Clone(neighbours), resolve.Member{Traits: bundle, Catalog: f.home.Ref})
	solved, err := resolve.Solve(members, nil)
	if err != nil {
		if err := f.openCatalogs(ctx); err != nil {
			return result, err
		}
		for i := range neighbours {
			members[i].Upgrades = f.upgradesOf(members[i])
		}
		solved, err = resolve.Solve(members, f.catalogs)
	}
	if errors.Is(err, resolve.ErrUndecided) || (err != nil && f.blind != "") {
		result.members = neighbours
		result.findings = append(result.findings, check.NotRun(fmt.Sprintf("%v %s", err, f.blind), check.CodeDependencies)...)
		return result, nil
	}
	if err != nil {
		return result, err
	}
	for i, neighbour := range neighbours {
		if solved[i].Name != neighbour.Name {
			result.moved = append(result.moved, solved[i])
		}
	}
	result.added = solved[len(members):]
	result.members = slices.Concat(solved[:len(neighbours)], result.added)
	return result, nil
}

func (f *forecaster) openCatalogs(ctx context.Context) error {
	if f.catalogs != nil {
		return nil
	}
	offers, err := f.reader.Offers(ctx, f.state.Name, "")
	if err != nil {
		f.blind = fmt.Sprintf("(but not every catalog could be read: %v)", err)
	}
	for _, offer := range usable(f.state, offers) {
		opened, err := f.reader.Open(ctx, offer.Ref, f.state.Name)
		if err != nil || opened.Uncharted != "" {
			f.blind = fmt.Sprintf("(but catalog %s could not be read)", offer.Ref)
			continue
		}
		f.catalogs = append(f.catalogs, opened)
	}
	if !slices.Contains(f.catalogs, f.home) {
		f.catalogs = append(f.catalogs, f.home)
	}
	return context.Cause(ctx)
}

// catalogOf returns the opened catalog that a member comes from, or nil.
func (f *forecaster) catalogOf(member resolve.Member) *catalog.Catalog {
	for _, each := range append([]*catalog.Catalog{f.home}, f.catalogs...) {
		if each.Ref == member.Catalog && each.Packages[member.Package] != nil {
			return each
		}
	}
	return nil
}

func (f *forecaster) upgradesOf(member resolve.Member) []olm.Traits {
	source := f.catalogOf(member)
	if source == nil {
		return nil
	}
	var channel string
	if subscription := f.state.Operator(member.Package).Subscription(); subscription != nil {
		channel = subscription.Spec.Channel
	}
	pkg := source.Packages[member.Package]
	// A broken channel offers no upgrade.
	successors, _ := pkg.Successors(channel, entryOf(member.Traits))
	upgrades := make([]olm.Traits, len(successors))
	for i, successor := range successors {
		upgrades[i] = pkg.Bundles[successor.Name].Traits
	}
	return upgrades
}

// usable drops the global catalogs where the OperatorGroup excludes them.
func usable(state olm.Namespace, offers []catalog.Offer) []catalog.Offer {
	if len(state.Groups) != 1 || state.Groups[0].Annotations[olm.ExcludeGlobalAnnotation] != "true" {
		return offers
	}
	return slices.DeleteFunc(slices.Clone(offers), func(offer catalog.Offer) bool { return offer.Ref.Namespace != state.Name })
}

// checkArrivals runs the catalog's checks on a bundle and on what comes with it,
// and tells the session which images OLM will unpack.
func (s *session) checkArrivals(ctx context.Context, f *forecaster, bundle olm.Traits, outcome forecast, scope olm.Scope, provided []olm.API) ([]check.Finding, error) {
	arrivals := slices.Concat([]resolve.Member{{Traits: bundle, Catalog: f.home.Ref}}, outcome.added, outcome.moved)
	for _, member := range arrivals {
		provided = slices.Concat(provided, member.Provides)
	}
	findings := outcome.findings
	for _, member := range arrivals {
		source := f.catalogOf(member)
		s.expectUnpack(source.Ref, source.Packages[member.Package].Bundles[member.Name].Image)
		found, err := s.preflight.fromCatalog(ctx, source, member.Traits, scope, provided)
		if err != nil {
			return nil, err
		}
		findings = append(findings, found...)
	}
	if len(outcome.added) > 0 {
		brings := check.Notef(check.CodeDependencies, "OLM will install what %s depends on", bundle.Name)
		for _, member := range outcome.added {
			brings.Evidence = append(brings.Evidence, fmt.Sprintf("%s %s from catalog %s, for %s", member.Package, member.Version, member.Catalog, member.NeededBy))
		}
		findings = append(findings, brings)
	}
	return findings, nil
}

func conflictFinding(conflict *resolve.Conflict, namespace string) check.Finding {
	finding := check.Finding{
		Code: check.CodeDependencies, Severity: check.Error, Summary: conflict.Error(),
		Object: kube.Ref{Kind: "ClusterServiceVersion", Name: conflict.Bundle.Name},
		Fix:    advice.Do("Add a catalog that offers it, or choose another version with --version."),
	}
	if conflict.Rival != nil {
		finding.Fix = advice.Do(fmt.Sprintf("Upgrade or uninstall %s first, or use another namespace.", conflict.Rival.Package), advice.Plugin("list", "-n", namespace))
	}
	if conflict.Clash {
		finding.Code = check.CodeClash
	}
	return finding
}

func packagesOfMembers(members []resolve.Member) []string {
	packages := make([]string, len(members))
	for i, member := range members {
		packages[i] = member.Package
	}
	return packages
}

// waitingNeighbours returns the other operators that have a plan waiting, which OLM repeats in every new one.
func waitingNeighbours(state olm.Namespace, pkg string) []string {
	var packages []string
	for _, operator := range state.Operators() {
		if operator.Package != pkg && state.BestWaitingPlan(operator.Package) != nil {
			packages = append(packages, operator.Package)
		}
	}
	return packages
}
