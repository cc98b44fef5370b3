package catalog

import (
	"bytes"
	"encoding/gob"
	"maps"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// storedPackage is a Package without maps. gob allocates a map at whatever size
// the input claims, so one wrong number could exhaust the memory.
type storedPackage struct {
	Graph    graph.Package
	Heads    []storedHead
	Bundles  []Bundle
	Provider string
}

type storedHead struct{ Channel, Bundle string }

func (p *Package) stored() storedPackage {
	stored := storedPackage{Graph: p.Package, Bundles: slices.Collect(maps.Values(p.Bundles)), Provider: p.Provider}
	for channel, head := range p.Heads {
		stored.Heads = append(stored.Heads, storedHead{channel, head})
	}
	return stored
}

func (s storedPackage) restored() *Package {
	pkg := newPackage(s.Graph.Name)
	pkg.Package, pkg.Provider = s.Graph, s.Provider
	for _, head := range s.Heads {
		pkg.Heads[head.Channel] = head.Bundle
	}
	for _, bundle := range s.Bundles {
		pkg.Bundles[bundle.Name] = bundle
	}
	return pkg
}

// A packageSet is a catalog's packages by name, which is stored as a list.
type packageSet map[string]*Package

func (set packageSet) GobEncode() ([]byte, error) {
	list := make([]storedPackage, 0, len(set))
	for _, pkg := range set {
		list = append(list, pkg.stored())
	}
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(list)
	return encoded.Bytes(), err
}

func (set *packageSet) GobDecode(encoded []byte) error {
	var list []storedPackage
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&list); err != nil {
		return err
	}
	*set = make(packageSet, len(list))
	for _, stored := range list {
		(*set)[stored.Graph.Name] = stored.restored()
	}
	return nil
}
