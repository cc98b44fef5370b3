package kube

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
)

// Contexts checks that the kubeconfig has the named contexts, and returns each once. Naming none selects all.
func (f *Flags) Contexts(named []string) ([]string, error) {
	config, err := f.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	all := slices.Sorted(maps.Keys(config.Contexts))
	if len(all) == 0 {
		return nil, advice.Errorf("the kubeconfig has no contexts").Try("Set KUBECONFIG, or pass --kubeconfig.")
	}
	if len(named) == 0 {
		return all, nil
	}
	var chosen []string
	for _, name := range named {
		if !slices.Contains(all, name) {
			return nil, advice.Errorf("the kubeconfig has no context %q", name).Detail(advice.DidYouMean(name, all), advice.List("contexts", all))
		}
		if !slices.Contains(chosen, name) {
			chosen = append(chosen, name)
		}
	}
	return chosen, nil
}

// ForContext returns the same flags with another --context.
func (f *Flags) ForContext(name string) *Flags {
	other := NewFlags()
	other.Warnings, other.NoCache = f.Warnings, f.NoCache
	// The unexported fields hold what was loaded for the first context.
	from, to := reflect.ValueOf(f.ConfigFlags).Elem(), reflect.ValueOf(other.ConfigFlags).Elem()
	for i := range to.NumField() {
		if to.Field(i).CanSet() {
			to.Field(i).Set(from.Field(i))
		}
	}
	other.Context = &name
	return other
}
