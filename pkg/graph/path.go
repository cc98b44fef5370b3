package graph

import "slices"

// Successors returns the bundles that OLM v0 may upgrade to from the installed
// one, best first. It takes the first whose dependencies can be met.
// The installed bundle need not be in the channel; only its name and version count.
func (p Package) Successors(channel string, installed Entry) ([]Entry, error) {
	candidates, err := p.Candidates(channel)
	return successors(candidates, installed), err
}

func successors(candidates []Entry, installed Entry) []Entry {
	var found []Entry
	for _, candidate := range candidates {
		if !candidate.Follows(installed) {
			continue
		}
		// A bundle whose skipRange covers itself wins over all behind it, and OLM stays put.
		if candidate.Name == installed.Name {
			break
		}
		found = append(found, candidate)
	}
	return found
}

// Path returns the hops that OLM v0 takes from the installed bundle, one
// InstallPlan each, for as long as there is a successor. Where skipRanges lead
// in a circle, it ends before a bundle would repeat.
func (p Package) Path(channel string, installed Entry) ([]Entry, error) {
	candidates, err := p.Candidates(channel)
	if err != nil {
		return nil, err
	}
	var path []Entry
	visited := map[string]bool{installed.Name: true}
	for {
		next := successors(candidates, installed)
		if len(next) == 0 || visited[next[0].Name] {
			return path, nil
		}
		installed = next[0]
		visited[installed.Name] = true
		path = append(path, installed)
	}
}

// PathTo returns the hops from the installed bundle up to and including the
// target, or a *NoPathError when OLM would never stop there.
func (p Package) PathTo(channel string, installed, target Entry) ([]Entry, error) {
	if installed.Name == target.Name {
		return nil, nil
	}
	path, err := p.Path(channel, installed)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(path, func(e Entry) bool { return e.Name == target.Name }); i >= 0 {
		return path[:i+1], nil
	}
	return nil, &NoPathError{Channel: channel, From: installed, To: target, Reachable: path}
}

// Barring returns a copy of the package in which OLM would not install the
// named bundle, as when its dependencies cannot be met.
func (p Package) Barring(name string) Package {
	p.Channels = slices.Clone(p.Channels)
	for i := range p.Channels {
		entries := slices.Clone(p.Channels[i].Entries)
		for j := range entries {
			entries[j].Barred = entries[j].Barred || entries[j].Name == name
		}
		p.Channels[i].Entries = entries
	}
	return p
}
