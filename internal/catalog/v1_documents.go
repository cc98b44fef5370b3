package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// Documents visits a ClusterCatalog's documents as catalogd served them: those of
// one package, or all if it is empty. A document is valid only during its visit.
//
// catalogd's own order changes from run to run, so they come as opm would write them.
func (c *Catalog) Documents(pkg string, visit func(json.RawMessage) error) error {
	content, ok := c.csvs.(*pack)
	if !ok {
		return fmt.Errorf("catalog %s does not come from catalogd", c)
	}
	owners := content.index.Packages
	if pkg != "" {
		owners = []packed{content.find(pkg)}
	}
	var text []byte
	for _, owner := range owners {
		for _, each := range slices.SortedStableFunc(slices.Values(owner.Documents), inWrittenOrder) {
			var err error
			if text, err = content.text(each, text); err != nil {
				return fmt.Errorf("read catalog %s: %w", c, err)
			}
			if err := visit(text); err != nil {
				return err
			}
		}
	}
	return nil
}

func inWrittenOrder(a, b document) int {
	lastToFirst := []string{schemaBundle, schemaChannel, schemaPackage}
	return cmp.Or(cmp.Compare(slices.Index(lastToFirst, b.Schema), slices.Index(lastToFirst, a.Schema)), cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name, b.Name))
}
