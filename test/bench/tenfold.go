package main

import "context"

const tenthOfTheInput = "Against a tenth of the input"

// linear is the goal for ten times the input.
var linear = goal{time: 10, memory: 10}

func measureTenfoldClusterCatalog(ctx context.Context, s *stage, results *report) error {
	if err := s.clusterCatalog(ctx); err != nil {
		return err
	}
	if err := s.serve(ctx, tenfoldName, 10); err != nil {
		return err
	}
	const search = "olmv1 search catalog --catalog "
	return s.compareTenfold(ctx, results, "`olmv1 search catalog`", search+tenfoldName, search+catalogName)
}

func measureTenfoldCatalogSource(ctx context.Context, s *stage, results *report) error {
	if err := s.catalogSource(ctx); err != nil {
		return err
	}
	pushed, err := s.pushOperatorHub(ctx, tenfoldName, 10)
	if err != nil {
		return err
	}
	if err := s.createNamespace(ctx, tenfoldName); err != nil {
		return err
	}
	if err := s.publish(ctx, tenfoldName, tenfoldName, pushed); err != nil {
		return err
	}
	if err := s.compareTenfold(ctx, results, "`list-available`", "list-available -n "+tenfoldName, "list-available"); err != nil {
		return err
	}
	// A later row lists the packages of all namespaces.
	return s.kubectl(ctx, "delete catalogsource "+tenfoldName+" -n "+tenfoldName)
}

func (s *stage) compareTenfold(ctx context.Context, results *report, work, largeArgs, smallArgs string) error {
	large, small := s.plugin(largeArgs, copyName(realPackage, 9)), s.plugin(smallArgs, realPackage)
	for _, cache := range []struct {
		name  string
		empty bool
	}{{"empty cache", true}, {"warm", false}} {
		large.emptyCache, small.emptyCache = cache.empty, cache.empty
		costs, err := s.alternate(ctx, small, large)
		if err != nil {
			return err
		}
		results.compare(tenthOfTheInput, work+", ten times the catalog, "+cache.name, costs[1], costs[0], linear)
	}
	return nil
}
