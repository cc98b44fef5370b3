package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
)

// A Filter is what a ClusterExtension asks of a package. OLM v1 goes by
// versions: default channels, heads and barred entries mean nothing to it.
type Filter struct {
	// Channels is empty for all of them.
	Channels []string
	Range    Range
	// SelfCertified ignores the edges, and so allows jumps and downgrades.
	SelfCertified bool
}

// Choices returns the bundles that OLM v1 chooses among, best first: those
// not deprecated, then by version and build. It always takes the first.
// They include the installed bundle, which is the zero Entry on a first install.
func (p Package) Choices(filter Filter, installed Entry) []Entry {
	var choices []Entry
	chosen := map[string]bool{}
	for _, channel := range p.Channels {
		if len(filter.Channels) > 0 && !slices.Contains(filter.Channels, channel.Name) {
			continue
		}
		for _, entry := range channel.Entries {
			if !chosen[entry.Name] && filter.joins(installed, entry) && filter.Range.Contains(entry.Version) {
				choices, chosen[entry.Name] = append(choices, entry), true
			}
		}
	}
	slices.SortStableFunc(choices, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(min(len(a.Deprecation), 1), min(len(b.Deprecation), 1)), compareBuilds(b.Version, a.Version))
	})
	return choices
}

func (f Filter) joins(installed, entry Entry) bool {
	return installed.Name == "" || f.SelfCertified || compareBuilds(entry.Version, installed.Version) == 0 || entry.Follows(installed)
}

// compareBuilds orders equal versions by their build metadata, which OLM v1 reads as a release number.
func compareBuilds(a, b semver.Version) int {
	return cmp.Or(a.Compare(b), slices.CompareFunc(releaseOf(a), releaseOf(b), semver.PRVersion.Compare))
}

// longestRelease is the most build metadata that OLM v1 reads as a release.
const longestRelease = 20

func releaseOf(version semver.Version) []semver.PRVersion {
	if len(strings.Join(version.Build, ".")) > longestRelease {
		return nil
	}
	var release []semver.PRVersion
	for _, word := range version.Build {
		part, err := semver.NewPRVersion(word)
		if err != nil {
			return nil
		}
		release = append(release, part)
	}
	return release
}

// Ascent returns the hops that OLM v1 takes by itself from the installed
// bundle. Where edges lead in a circle, it ends before a bundle would repeat.
func (p Package) Ascent(filter Filter, installed Entry) []Entry {
	var path []Entry
	visited := map[string]bool{installed.Name: true}
	for {
		choices := p.Choices(filter, installed)
		if len(choices) == 0 || visited[choices[0].Name] {
			return path
		}
		installed = choices[0]
		path, visited[installed.Name] = append(path, installed), true
	}
}

// Routes returns, for each bundle that OLM v1 can be led to and held at by
// pinning one version after another, the fewest hops that get there. The
// installed bundle has an empty route. No route passes through or ends at an
// avoided bundle. The filter's range plays no part.
func (p Package) Routes(filter Filter, installed Entry, avoided ...string) map[string][]Entry {
	routes := map[string][]Entry{installed.Name: {}}
	filter.Range = Range{}
	var passed []string
	for queue := []Entry{installed}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		onward := bestBuilds(p.Choices(filter, from))
		// The pin that led here also admits a better build, which OLM takes unasked.
		better := slices.IndexFunc(onward, func(e Entry) bool { return e.Name != from.Name && e.Version.Equals(from.Version) })
		if better >= 0 && from.Name != installed.Name {
			onward, passed = onward[better:better+1], append(passed, from.Name)
		}
		for _, next := range onward {
			if _, reached := routes[next.Name]; !reached && !slices.Contains(avoided, next.Name) {
				routes[next.Name] = append(slices.Clip(routes[from.Name]), next)
				queue = append(queue, next)
			}
		}
	}
	for _, name := range passed {
		delete(routes, name)
	}
	return routes
}

// bestBuilds keeps the first choice of each version, since a pin leaves OLM the choice among its builds.
func bestBuilds(choices []Entry) []Entry {
	seen := map[string]bool{}
	return slices.DeleteFunc(choices, func(e Entry) bool {
		version, _, _ := strings.Cut(e.Version.String(), "+")
		outranked := seen[version]
		seen[version] = true
		return outranked
	})
}
