package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/olmv1"
)

// A row stages what it needs, and adds its lines to the report.
type row struct {
	name    string
	measure func(context.Context, *stage, *report) error
	// slow rows run only when selected.
	slow bool
}

// realPackage is in the operatorhub catalog, so every listing must show it.
const realPackage = "cert-manager"

// rows are in an order in which none disturbs those after it.
func rows() []row {
	list := race{args: "list", kubectl: "get subscriptions", shows: samplePackage, distant: true, needs: (*stage).sampleOperator}
	describe := race{
		args: "describe " + realPackage, kubectl: "get packagemanifest -o yaml " + realPackage, shows: realPackage, distant: true, needs: (*stage).catalogSource,
	}
	available := race{args: "list-available", kubectl: "get packagemanifests", shows: realPackage, needs: (*stage).catalogSource}
	search := race{
		args: "olmv1 search catalog", shows: realPackage, needs: (*stage).clusterCatalog,
		kubectl: fmt.Sprintf("get --raw /api/v1/namespaces/%s/services/https:catalogd-service:443/proxy/catalogs/%s/api/v1/all", olmv1.Namespace, catalogName),
	}
	return []row{
		race{args: "version", kubectl: "version --client", shows: "Version"}.row("version", "`version`", goal{time: 0.9}),
		list.row("list", "`list`, 50 ms away", goal{time: 0.7}),
		describe.cold().row("describe-cold", "`describe`, 50 ms away, empty cache", goal{time: 0.8}),
		describe.row("describe-warm", "`describe`, 50 ms away, warm", goal{time: 0.8}),
		{name: "trips", measure: measureRoundTrips},
		available.cold().row("available-cold", "`list-available`, empty cache", goal{time: 1}),
		available.row("available-warm", "`list-available`, warm", goal{time: 0.33}),
		{name: "complete", measure: measureCompletion},
		{name: "react-v0", measure: measureReactions},
		{name: "interrupt", measure: measureInterrupt},
		search.cold().row("search-cold", "`olmv1 search catalog`, empty cache", goal{time: 0.5, memory: 0.25}),
		search.row("search-warm", "`olmv1 search catalog`, warm", goal{time: 0.03, memory: 0.25}),
		{name: "react-v1", measure: measureExtensionReaction},
		{name: "tenfold-v1", measure: measureTenfoldClusterCatalog},
		{name: "tenfold-v0", measure: measureTenfoldCatalogSource, slow: true},
		{name: "fleet", measure: measureFleet},
	}
}

// A race is one command against the same command of the peer, or else against kubectl.
type race struct {
	args, kubectl, shows string
	distant, emptyCache  bool
	needs                func(*stage, context.Context) error
}

func (r race) cold() race {
	r.emptyCache = true
	return r
}

func (r race) row(name, work string, target goal) row {
	return row{name: name, measure: func(ctx context.Context, s *stage, results *report) error {
		if r.needs != nil {
			if err := r.needs(s, ctx); err != nil {
				return err
			}
		}
		ours := s.plugin(r.args, r.shows)
		ours.distant, ours.emptyCache = r.distant, r.emptyCache
		baseline, title := ours, "Against operator-framework/kubectl-operator"
		if baseline.program = s.peer; s.peer == "" {
			// The goals say nothing about kubectl.
			baseline.program, baseline.args, title, target = s.cluster.Kubectl(), strings.Fields(r.kubectl), "Against kubectl", goal{}
		}
		costs, err := s.alternate(ctx, ours, baseline)
		if err == nil {
			results.compare(title, work, costs[0], costs[1], target)
		}
		return err
	}}
}

func measureCompletion(ctx context.Context, s *stage, results *report) error {
	if err := s.catalogSource(ctx); err != nil {
		return err
	}
	costs, err := s.alternate(ctx, s.plugin("__complete install cert-", realPackage), s.plugin("version", "Version"))
	if err == nil {
		results.compare("Against our own `version`", "Completing a package name, warm", costs[0], costs[1], goal{time: 2})
	}
	return err
}
