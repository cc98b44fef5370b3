package main

import (
	"context"
	"errors"
	"fmt"
)

// measureRoundTrips finds how often a command waits for the API server, from what distance adds to its time.
func measureRoundTrips(ctx context.Context, s *stage, results *report) error {
	if err := errors.Join(s.sampleOperator(ctx), s.catalogSource(ctx)); err != nil {
		return err
	}
	describe := s.plugin("describe "+realPackage, realPackage)
	cold := describe
	cold.emptyCache = true
	for _, each := range []struct {
		work string
		near command
	}{{"`list`", s.plugin("list", samplePackage)}, {"`describe`, empty cache", cold}, {"`describe`, warm", describe}} {
		far := each.near
		far.distant = true
		costs, err := s.alternate(ctx, each.near, far)
		if err != nil {
			return err
		}
		results.add([]string{"Round trips", "Next to the API server", "50 ms away", "Difference, in round trips"},
			each.work, spellTime(costs[0].Wall), spellTime(costs[1].Wall), fmt.Sprintf("%.1f", ratio(costs[1].Wall-costs[0].Wall, roundTrip)))
	}
	return nil
}
