package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Head returns the one entry that no other replaces or skips, or a
// *BrokenChannelError. A skipRange does not count: it attaches nothing.
func (c Channel) Head() (Entry, error) {
	superseded := c.skipped()
	for _, entry := range c.Entries {
		superseded[entry.Replaces] = true
	}
	var head Entry
	var names []string
	for _, entry := range c.Entries {
		if !superseded[entry.Name] {
			head, names = entry, append(names, entry.Name)
		}
	}
	switch len(names) {
	case 1:
		return head, nil
	case 0:
		return Entry{}, &BrokenChannelError{Channel: c.Name, Reason: "it has no head"}
	default:
		slices.Sort(names)
		return Entry{}, &BrokenChannelError{Channel: c.Name, Reason: "it has several heads: " + strings.Join(names, ", ")}
	}
}

// Candidates returns the entries that OLM v0 chooses among, best first: the
// chain of replaces from the head, less what is skipped or barred.
func (c Channel) Candidates() ([]Entry, error) {
	entry, err := c.Head()
	if err != nil {
		return nil, err
	}
	byName := make(map[string]Entry, len(c.Entries))
	for _, e := range c.Entries {
		byName[e.Name] = e
	}
	skipped, visited := c.skipped(), map[string]bool{}
	var candidates []Entry
	for found := true; found; entry, found = byName[entry.Replaces] {
		if visited[entry.Name] {
			return nil, &BrokenChannelError{Channel: c.Name, Reason: fmt.Sprintf("its replaces chain loops at %s", entry.Name)}
		}
		visited[entry.Name] = true
		if !skipped[entry.Name] && !entry.Barred {
			candidates = append(candidates, entry)
		}
	}
	return candidates, nil
}

func (c Channel) skipped() map[string]bool {
	skipped := map[string]bool{}
	for _, entry := range c.Entries {
		for _, name := range entry.Skips {
			skipped[name] = true
		}
	}
	return skipped
}

// PreferredChannels returns the channels in the order in which OLM v0 tries
// them when none is named: the default, then the others alphabetically.
func (p Package) PreferredChannels() []Channel {
	rank := func(c Channel) int {
		if c.Name == p.DefaultChannel {
			return 0
		}
		return 1
	}
	return slices.SortedFunc(slices.Values(p.Channels), func(a, b Channel) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name))
	})
}

// Candidates returns what a Subscription to the channel chooses among, best
// first. An empty name stands for every channel, as it does in a Subscription.
func (p Package) Candidates(channel string) ([]Entry, error) {
	if channel != "" {
		named, err := p.Channel(channel)
		if err != nil {
			return nil, err
		}
		return named.Candidates()
	}
	var all []Entry
	for _, each := range p.PreferredChannels() {
		candidates, err := each.Candidates()
		if err != nil {
			return nil, err
		}
		all = append(all, candidates...)
	}
	return all, nil
}
