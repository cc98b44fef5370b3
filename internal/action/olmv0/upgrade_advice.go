package olmv0

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

func explainRoute(err error, pkg graph.Package, version graph.Selector, namespace string) error {
	if noPath, ok := errors.AsType[*graph.NoPathError](err); ok {
		return explainNoPath(noPath, pkg, namespace)
	}
	return explainChoice(err, pkg, version)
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
