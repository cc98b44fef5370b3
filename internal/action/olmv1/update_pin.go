package olmv1

import (
	"fmt"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// finalVersions has every version but the pre-releases, since it names none.
var finalVersions, _ = graph.ParseRange(">=0.0.0")

// A pinMove is where an upgrade takes a pin.
type pinMove struct {
	to semver.Version
	// passedOver is a newer pre-release that can be reached from there, or nil.
	passedOver *semver.Version
}

// movePin returns the newest version that the edges lead to. That is a pre-release only if
// the pin is one. The installed version is no guide: it may be a hop of an interrupted walk.
func (s shelf) movePin(filter graph.Filter, installed graph.Entry) (pinMove, error) {
	pinned, _ := semver.ParseTolerant(strings.TrimLeft(filter.Range.String(), "= "))
	open, final := filter, filter
	open.Range, final.Range = graph.Range{}, finalVersions
	newest, err := s.newestFrom(open, installed)
	if len(pinned.Pre) > 0 {
		return pinMove{to: newest.Version}, err
	}

	to := installed
	if finals, _ := s.reachable(final, installed); len(finals) > 0 {
		to, err = s.newestFrom(final, installed)
		// The user will start from there, where other edges apply.
		newest, _ = s.newestFrom(open, to)
	}
	move := pinMove{to: to.Version}
	if len(newest.Version.Pre) > 0 && newest.Version.GT(move.to) {
		move.passedOver = &newest.Version
	}
	return move, err
}

// newestFrom never goes down: without edges to hold it, a deprecated or withdrawn version would give way to an older one.
func (s shelf) newestFrom(filter graph.Filter, installed graph.Entry) (graph.Entry, error) {
	_, target, err := s.route(filter, installed)
	if err != nil || target.Version.LT(installed.Version) {
		return installed, err
	}
	return target.Entry, nil
}

// movesPin reports whether the version is to be the newest that can be reached.
func (u *update) movesPin() bool {
	filter, _ := olm.FilterOf(u.wanted)
	return u.request.Upgrade && u.request.Version == nil && filter.Range.IsPin()
}

// repin makes the update's version the moved pin, and returns the pre-release that it passes over, if any.
func (u *update) repin(shelf shelf, filter *graph.Filter, installed graph.Entry) (passedOver *semver.Version, err error) {
	move, err := shelf.movePin(*filter, installed)
	if err != nil {
		return nil, err
	}
	filter.Range = graph.Exactly(move.to)
	if move.passedOver != nil {
		note := check.Notef(check.CodeVersion, "%s is newer, but a pre-release", move.passedOver)
		note.Fix = advice.Do("To take it:", advice.Plugin("olmv1", "upgrade", u.live.Name, "--version", graph.Exactly(*move.passedOver).String()))
		if u.request.setsSpec() {
			note.Fix.Text = "To take it, give the same flags to:"
		}
		if len(shelf.newestFirst(*filter)) == 0 {
			return nil, &check.Failure{Cause: fmt.Errorf("%s is not on offer%s, and leads only to pre-releases", move.to, inChannels(*filter)), Findings: []check.Finding{note}}
		}
		u.plan.Note(note)
	}
	u.request.Version = new(filter.Range)
	u.wanted.Spec.Source.Catalog.Version = filter.Range.String()
	return move.passedOver, nil
}
