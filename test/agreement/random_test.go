package agreement_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/blang/semver/v4"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

func pick[T any](random *rand.Rand, among ...T) T { return among[random.IntN(len(among))] }

// randomVersion draws from so few that they often differ in a pre-release or a build alone.
func randomVersion(random *rand.Rand) string {
	return fmt.Sprintf("1.%d.%d%s%s", random.IntN(4), random.IntN(2),
		pick(random, "", "", "", "-rc.1", "-rc.10", "-0"), pick(random, "", "", "", "+1", "+2"))
}

// randomPackage has up to three channels that share bundles. Some edges name the stranger, which is in none.
func randomPackage(random *rand.Rand, stranger string) graph.Package {
	bundles := make([]graph.Entry, 2+random.IntN(7))
	for i := range bundles {
		bundles[i] = graph.Entry{
			Name: fmt.Sprintf("app.%d", i), Version: semver.MustParse(randomVersion(random)),
			Barred: random.IntN(12) == 0, Deprecation: pick(random, "", "", "", "old"),
		}
	}
	if random.IntN(4) > 0 {
		slices.SortFunc(bundles, func(a, b graph.Entry) int { return a.Version.Compare(b.Version) })
	}
	pkg := graph.Package{Name: "app"}
	for _, name := range []string{"stable", "alpha", "fast"}[:1+random.IntN(3)] {
		members := slices.DeleteFunc(slices.Clone(bundles), func(graph.Entry) bool { return random.IntN(4) == 0 })
		if len(members) == 0 {
			members = slices.Clone(bundles)
		}
		pkg.Channels = append(pkg.Channels, graph.Channel{Name: name, Entries: withRandomEdges(random, members, stranger)})
	}
	pkg.DefaultChannel = pick(random, pkg.Channels...).Name
	return pkg
}

// withRandomEdges chains the entries, then adds skips, skipRanges and forks, and now and then breaks the channel.
func withRandomEdges(random *rand.Rand, entries []graph.Entry, stranger string) []graph.Entry {
	for i := range entries {
		entry, earlier := &entries[i], []string{stranger}
		for _, each := range entries[:i] {
			earlier = append(earlier, each.Name)
		}
		previous := earlier[i]
		switch roll := random.IntN(40); {
		case roll == 0:
			entry.Replaces = pick(random, entries...).Name
		case roll < 4:
			entry.Skips = []string{previous}
		case roll < 10:
			entry.Replaces, entry.Skips = pick(random, earlier...), []string{previous}
		case roll < 16:
			entry.Replaces, entry.Skips = previous, []string{pick(random, earlier...), pick(random, earlier...)}
		default:
			entry.Replaces = previous
		}
		if own, other := entry.Version.String(), randomVersion(random); random.IntN(3) == 0 {
			entry.SkipRange = pick(random, "<"+own, "<="+own, ">="+other+" <"+own, ">"+other, other+" || 1.0.x", "<v"+own, ">=1.0 <2")
		}
	}
	random.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	return entries
}
