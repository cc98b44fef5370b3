package graph

import (
	"cmp"
	"fmt"
	"slices"
)

// Select returns the bundle that a first install should get, and its channel.
//
// The zero Selector gives the channel's best candidate, and a range its highest
// match. Without a channel it prefers the default one, then the only one with a
// match. It fails with a *NotFoundError, an *AmbiguousError or a *BrokenChannelError.
func (p Package) Select(channel string, selector Selector) (Channel, Entry, error) {
	chosen, err := p.channelFor(channel, selector)
	if err != nil {
		return Channel{}, Entry{}, err
	}
	candidates, err := chosen.Candidates()
	if err != nil {
		return Channel{}, Entry{}, err
	}
	if selector.IsZero() && len(candidates) > 0 {
		return chosen, candidates[0], nil
	}
	matches := matching(chosen.Entries, selector)
	if len(matches) == 0 {
		return Channel{}, Entry{}, p.versionNotFound(chosen.Name, chosen.Entries, selector)
	}
	if selector.IsRange() || selector.IsZero() {
		// A skipped release is one that its publisher withdrew, so it comes last.
		if live := matching(candidates, selector); len(live) > 0 {
			matches = live
		}
		matches = []Entry{slices.MaxFunc(matches, byVersion)}
	}
	entry, err := p.only(matches, selector)
	// OLM orders a starting CSV as a channel of its own, which then has no head.
	if err == nil && (entry.Replaces == entry.Name || slices.Contains(entry.Skips, entry.Name)) {
		return Channel{}, Entry{}, &BrokenChannelError{Channel: chosen.Name, Reason: entry.Name + " replaces or skips itself"}
	}
	return chosen, entry, err
}

func (p Package) channelFor(name string, selector Selector) (Channel, error) {
	if name != "" {
		return p.Channel(name)
	}
	var offering []Channel
	var all []Entry
	for _, channel := range p.PreferredChannels() {
		all = append(all, channel.Entries...)
		if len(matching(channel.Entries, selector)) > 0 {
			offering = append(offering, channel)
		}
	}
	switch {
	case len(offering) == 0:
		return Channel{}, p.versionNotFound("", all, selector)
	case len(offering) == 1, offering[0].Name == p.DefaultChannel:
		return offering[0], nil
	}
	ambiguous := &AmbiguousError{Package: p.Name, Subject: SubjectChannel, Wanted: selector.String()}
	for _, channel := range offering {
		ambiguous.Choices = append(ambiguous.Choices, channel.Name)
	}
	return Channel{}, ambiguous
}

// only narrows the builds of one version to the one that was typed.
func (p Package) only(matches []Entry, selector Selector) (Entry, error) {
	verbatim := slices.DeleteFunc(slices.Clone(matches), func(e Entry) bool { return e.Version.String() != selector.String() })
	if len(verbatim) > 0 {
		matches = verbatim
	}
	if len(matches) == 1 {
		return matches[0], nil
	}
	ambiguous := &AmbiguousError{Package: p.Name, Subject: SubjectVersion, Wanted: selector.String()}
	for _, match := range matches {
		ambiguous.Choices = append(ambiguous.Choices, fmt.Sprintf("%s (%s)", match.Version, match.Name))
	}
	slices.Sort(ambiguous.Choices)
	return Entry{}, ambiguous
}

func (p Package) versionNotFound(channel string, among []Entry, selector Selector) error {
	offered := matching(among, Selector{})
	slices.SortFunc(offered, func(a, b Entry) int {
		return cmp.Or(byVersion(b, a), cmp.Compare(b.Version.String(), a.Version.String()))
	})
	return &NotFoundError{
		Package: p.Name, Channel: channel, Subject: SubjectVersion,
		Wanted: selector.String(), Choices: slices.Compact(Versions(offered)),
	}
}

func matching(entries []Entry, selector Selector) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Barred || !selector.Matches(e) })
}

func byVersion(a, b Entry) int { return a.Version.Compare(b.Version) }
