package olmv0

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// goal says how far an upgrade should go.
type goal struct {
	channel string
	// switching is set when the channel is not the Subscription's.
	switching bool
	version   graph.Selector
	steps     int
}

// hopsFrom returns the hops to the goal along OLM's own path. Bundles that
// open has barred are off that path, yet may still be the target.
func (g goal) hopsFrom(pkg, open graph.Package, from graph.Entry) ([]graph.Entry, error) {
	path, err := open.Path(g.channel, from)
	if err != nil {
		return nil, err
	}
	target, err := g.target(pkg, from, path)
	if err != nil {
		return nil, err
	}
	hops, err := open.PathTo(g.channel, from, target)
	// With only a number of hops to take, the head need not be within reach.
	if err != nil && g.version.IsZero() && g.steps > 0 && len(path) >= g.steps {
		hops, err = path, nil
	}
	if g.steps > 0 && len(hops) > g.steps {
		hops = hops[:g.steps]
	}
	return hops, err
}

func (g goal) target(pkg graph.Package, from graph.Entry, path []graph.Entry) (graph.Entry, error) {
	stops := append([]graph.Entry{from}, path...)
	if g.version.IsZero() && g.channel == "" {
		return stops[len(stops)-1], nil
	}
	// Staying put is no reason to follow a channel that leads nowhere from here.
	if channel, _ := pkg.Channel(g.channel); g.switching && len(path) == 0 {
		if _, member := channel.Entry(from.Name); !member && g.version.Matches(from) {
			g.version = graph.Selector{}
		}
	}
	if g.version.IsRange() {
		for _, stop := range slices.Backward(stops) {
			if g.version.Matches(stop) {
				return stop, nil
			}
		}
	}
	// The installed bundle may have left the catalog, and is still where one can stay.
	if !g.version.IsZero() && g.version.Matches(from) && !slices.ContainsFunc(path, func(e graph.Entry) bool { return e.Version.String() == g.version.String() }) {
		return from, nil
	}
	_, target, err := pkg.Select(g.channel, g.version)
	if others := catalog.ChannelsWith(pkg, g.version); err != nil && !g.version.IsZero() && len(others) > 0 && !slices.Contains(others, g.channel) {
		// It is in another channel, which explainNoPath will name.
		_, target, err = pkg.Select(others[0], g.version)
	}
	return target, err
}

// explainNoPath adds to a refusal what can be reached, and the ways to the target.
func explainNoPath(noPath *graph.NoPathError, pkg graph.Package, namespace string) *advice.Error {
	target := noPath.To.Version.String()
	explained := advice.On(noPath)
	upgrade := upgradeCommand(pkg.Name, namespace)
	if len(noPath.Reachable) == 0 {
		explained.Detail(fmt.Sprintf("this channel leads nowhere from %s", noPath.From.Version))
	} else {
		explained.Detail(advice.List("reachable", graph.Versions(noPath.Reachable)))
	}
	var holding string
	for _, channel := range pkg.PreferredChannels() {
		if _, has := channel.Entry(noPath.To.Name); has && (holding == "" || channel.Name == noPath.Channel) {
			holding = channel.Name
		}
		if _, err := pkg.PathTo(channel.Name, noPath.From, noPath.To); err == nil && channel.Name != noPath.Channel {
			explained.Try(fmt.Sprintf("Channel %s has a path to %s.", channel.Name, target), upgrade("--channel", channel.Name, "--version", target))
		}
	}
	if len(explained.Fixes) > 0 {
		return explained
	}
	if first, stop, second, found := detour(pkg, noPath.From, noPath.To); found {
		return explained.Try(fmt.Sprintf("Go by way of %s.", stop.Version),
			upgrade("--channel", first, "--version", stop.Version.String()), upgrade("--channel", second, "--version", target))
	}
	if reachable := noPath.Reachable; len(reachable) > 0 && noPath.To.Version.GT(noPath.From.Version) {
		explained.Try("Choose a version that can be reached.", upgrade("--version", reachable[len(reachable)-1].Version.String()))
	}
	return explained.Try(
		fmt.Sprintf("To get %s regardless, reinstall. CRDs and custom resources stay, but read the release notes: the publisher does not vouch for this step.", target),
		advice.Plugin("uninstall", pkg.Name, "--operand-strategy=ignore", "-n", namespace),
		advice.Plugin("install", pkg.Name, "--channel", holding, "--version", target, "-n", namespace))
}

// detour finds a stop in one channel from which another channel leads to the target.
func detour(pkg graph.Package, from, to graph.Entry) (first string, stop graph.Entry, second string, found bool) {
	channels := pkg.PreferredChannels()
	for _, one := range channels {
		// A broken channel has no path.
		path, _ := pkg.Path(one.Name, from)
		for _, stop := range slices.Backward(path) {
			for _, other := range channels {
				if _, err := pkg.PathTo(other.Name, stop, to); err == nil {
					return one.Name, stop, other.Name, true
				}
			}
		}
	}
	return "", graph.Entry{}, "", false
}

func explainRoute(err error, pkg graph.Package, version graph.Selector, namespace string) error {
	if noPath, ok := errors.AsType[*graph.NoPathError](err); ok {
		return explainNoPath(noPath, pkg, namespace)
	}
	return explainChoice(err, pkg, version)
}

// newerElsewhere keeps the head of a channel from passing for the latest release.
func newerElsewhere(pkg graph.Package, channel string, at graph.Entry, namespace string) []check.Finding {
	finding := check.Notef(check.CodeVersion, "%s %s is the head of its channel, but other channels have newer versions", pkg.Name, at.Version)
	for _, other := range pkg.PreferredChannels() {
		head, err := other.Head()
		if err != nil || other.Name == channel || head.Version.LTE(at.Version) {
			continue
		}
		line := fmt.Sprintf("%s in channel %s", head.Version, other.Name)
		if _, err := pkg.PathTo(other.Name, at, head); err != nil {
			line += ", with no upgrade path from here"
		}
		finding.Evidence = append(finding.Evidence, line)
		if finding.Fix.Text == "" {
			finding.Fix = advice.Do("See what it takes to get there.", advice.Plugin("upgrade", pkg.Name, "--channel", other.Name, "--dry-run", "-n", namespace))
		}
	}
	if len(finding.Evidence) == 0 {
		return nil
	}
	return []check.Finding{finding}
}

// upgradeCommand returns a writer of command lines that upgrade one operator.
func upgradeCommand(pkg, namespace string) func(flags ...string) string {
	return func(flags ...string) string {
		return advice.Plugin(slices.Concat([]string{"upgrade", pkg}, flags, []string{"-n", namespace})...)
	}
}
