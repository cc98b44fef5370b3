package olmv1

import (
	"context"
	"slices"

	"github.com/blang/semver/v4"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/bundle"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// A hop is a release on an update's way, with what must happen before OLM may apply it.
type hop struct {
	*inspection
	preparations []plan.Step
	// needs is what the generated installer must be allowed.
	needs bundle.Rules
	// consented holds the operands whose loss the plan has announced.
	consented []types.UID
}

// predict finds the way to the target, and what each hop takes.
func (u *update) predict(ctx context.Context) error {
	shelf, err := readShelf(ctx, u.catalogd, u.catalogs, u.wanted)
	if err != nil {
		return err
	}
	filter, err := olm.FilterOf(u.wanted)
	if err != nil {
		return err
	}
	installed := olm.InstalledBundle(u.live)
	var passedOver *semver.Version
	if u.movesPin() && installed.Name != "" {
		if passedOver, err = u.repin(shelf, &filter, installed); err != nil {
			return err
		}
	}

	way, err := u.findWay(ctx, shelf, filter, installed)
	if err != nil {
		return err
	}
	target := way[len(way)-1]
	u.plan.Note(slices.Concat(target.deprecations(filter), target.unknownChannels(filter), u.noteBeyond(shelf, filter, target.Entry, passedOver))...)
	for _, each := range way {
		shown, _ := u.overrides.Judge(each.findings)
		u.plan.Note(shown...)
		u.hops = append(u.hops, &hop{inspection: each})
	}
	if target.Name == installed.Name {
		u.stay, u.hops = u.hops[0], nil
		return u.planGrants(ctx, []*hop{u.stay})
	}
	u.plan.Note(u.noteSelfCertified(filter, installed)...)
	// The grants come first: if they are refused, no operand has been deleted in vain.
	if err := u.planGrants(ctx, u.hops); err != nil {
		return err
	}
	err = u.planLosses(ctx)
	if installed.Name == "" {
		u.stay, u.hops = u.hops[0], nil
	}
	return err
}

// findWay returns the inspected hops, or else the one release that there is to be.
// It goes round a release that OLM v1 cannot install, if the edges allow.
func (u *update) findWay(ctx context.Context, shelf shelf, filter graph.Filter, installed graph.Entry) ([]*inspection, error) {
	releases, err := shelf.way(filter, installed)
	if err != nil {
		return nil, err
	}
	target := releases[len(releases)-1].Name
	for avoided := []string(nil); ; {
		way, err := u.inspectWay(ctx, releases)
		if err != nil {
			return nil, err
		}
		last := way[len(way)-1]
		if !u.rulesOut(last) {
			return way, nil
		}
		avoided = append(avoided, last.Name)
		if releases, _ = shelf.way(filter, installed, avoided...); last.Name == target || len(releases) == 0 || releases[len(releases)-1].Name != target {
			return nil, u.refuse(ctx, shelf, last, u.wanted, filter, installed)
		}
	}
}

// inspectWay stops at the first release that is ruled out.
func (u *update) inspectWay(ctx context.Context, releases []release) (way []*inspection, err error) {
	for i, each := range releases {
		found, err := u.inspect(ctx, each, u.wanted)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			found.findings = append(found.findings, found.storedVersions()...)
		}
		if way = append(way, found); u.rulesOut(found) {
			break
		}
	}
	return way, nil
}

// noteBeyond tells of a newer version than the update ends at, unless that is the pre-release that repin has told of.
func (u *update) noteBeyond(shelf shelf, filter graph.Filter, target graph.Entry, passedOver *semver.Version) []check.Finding {
	newest := shelf.newestFirst(graph.Filter{Channels: filter.Channels})[0]
	switch {
	case !u.request.Upgrade || newest.Version.LTE(target.Version) || (passedOver != nil && newest.Version.EQ(*passedOver)):
		return nil
	case filter.Range.IsZero() || filter.Range.Contains(newest.Version):
		return []check.Finding{check.Warnf(check.CodeVersion, "OLM v1 does not go on to %s: it is deprecated, or no edge leads there", newest.Version)}
	default:
		return []check.Finding{check.Notef(check.CodeVersion, "%s is newer, and outside the version %q", newest.Version, filter.Range)}
	}
}

// noteSelfCertified tells of a policy that an earlier command has left on the extension.
func (u *update) noteSelfCertified(filter graph.Filter, installed graph.Entry) []check.Finding {
	if !filter.SelfCertified || u.request.Policy != "" || installed.Name == "" {
		return nil
	}
	warning := check.Warnf(check.CodeVersion, "extension %q is SelfCertified, so this update ignores the catalog's edges", u.live.Name)
	warning.Fix = advice.Do("To follow them again, add --upgrade-constraint-policy CatalogProvided.")
	return []check.Finding{warning}
}
