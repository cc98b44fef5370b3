// Package graph models the channels of an operator package and predicts what
// the Operator Lifecycle Manager does with them: which bundle a version is,
// and which hops lead from one bundle to another.
//
// Order comes from the edges alone. A channel's head need not be its highest
// version, an upgrade may go down in semver, and a bundle's name says nothing
// about its version.
package graph

import (
	"slices"

	"github.com/blang/semver/v4"
)

// Package is one operator as one catalog offers it.
type Package struct {
	Name           string    `json:"name"`
	DefaultChannel string    `json:"defaultChannel"`
	Channels       []Channel `json:"channels"`
	// Deprecation is the publisher's message, or empty.
	Deprecation string `json:"deprecation,omitempty"`
}

// Channel is a set of entries joined by upgrade edges.
type Channel struct {
	Name        string  `json:"name"`
	Entries     []Entry `json:"entries"`
	Deprecation string  `json:"deprecation,omitempty"`
}

// Entry is a bundle with the edges that lead to it in one channel.
type Entry struct {
	// Name is the name of the bundle's ClusterServiceVersion.
	Name      string         `json:"name"`
	Version   semver.Version `json:"version"`
	Replaces  string         `json:"replaces,omitempty"`
	Skips     []string       `json:"skips,omitempty"`
	SkipRange string         `json:"skipRange,omitempty"`
	// Deprecation is advice only: OLM still installs the bundle.
	Deprecation string `json:"deprecation,omitempty"`
	// Barred entries keep their place in the channel, but OLM never installs
	// them. The olm.deprecated property has this effect.
	Barred bool `json:"barred,omitempty"`
}

// Channel returns the channel of that name, or a *NotFoundError.
func (p Package) Channel(name string) (Channel, error) {
	var names []string
	for _, channel := range p.Channels {
		if channel.Name == name {
			return channel, nil
		}
		names = append(names, channel.Name)
	}
	slices.Sort(names)
	return Channel{}, &NotFoundError{Package: p.Name, Subject: SubjectChannel, Wanted: name, Choices: names}
}

// Entry returns the entry of that name.
func (c Channel) Entry(name string) (Entry, bool) {
	i := slices.IndexFunc(c.Entries, func(e Entry) bool { return e.Name == name })
	if i < 0 {
		return Entry{}, false
	}
	return c.Entries[i], true
}

// Follows reports whether an edge leads from the installed bundle to e.
// Like OLM, it ignores a skipRange that does not parse.
func (e Entry) Follows(installed Entry) bool {
	if installed.Name != "" && (e.Replaces == installed.Name || slices.Contains(e.Skips, installed.Name)) {
		return true
	}
	return e.SkipRange != "" && Covers(e.SkipRange, installed.Version)
}

// Covers reports whether a version is in a range that a bundle states, as its
// skipRange or for a dependency. A malformed range covers nothing.
func Covers(bundleRange string, version semver.Version) (covered bool) {
	// The library accepts an empty alternative, as in "<1.0.0 || || >2.0.0", and panics on reaching it.
	defer func() { _ = recover() }()
	covers, err := semver.ParseRange(bundleRange)
	return err == nil && covers(version)
}

// Versions returns the version of each entry, in the same order.
func Versions(entries []Entry) []string {
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version.String()
	}
	return versions
}
