package diagnose

// Rules returns all rules, each cause before its consequences.
func Rules() []Rule {
	return []Rule{
		olmAbsent, olmDown, packageServerDown,
		groupMissing, groupMultiple, groupAccountMissing, groupSelectsNothing, modeUnsupported, groupsOverlap, groupStatic,
		catalogMissing, catalogInvalid, catalogPodRefused, catalogPodStuck, catalogUnreachable, catalogDeleted, catalogBlocks,
		danglingAnnotation, boundToCopy, subscriptionDuplicate,
		packageNotFound, channelNotFound, startingCSVNotFound, csvOrphaned, providedTwice, bundleBarred, dependencyUnavailable, channelBroken,
		resolutionFailed,
		unpackPodRefused, unpackPodStuck, unpackFailed,
		csvMissing, planMissing,
		storedVersionDropped, conversionFailed, schemaRejects, apiNotServed, planForbidden, planFailed, planAbandoned,
		planStale, approvalInherited, approvalNeeded, resolutionStalled, subscriptionIgnored,
		bundleInvalid, ownerConflict, upgradeVetoed, requirementsUnmet, selectorChanged,
		scaledToZero, podsRefused, podStuck, podUnready, apiServiceFailed, csvFailed, rolloutIncomplete,
		csvTerminating, namespaceUndiscoverable, operandsHeld,
		noUpgradePath, csvUnsubscribed, clusterUpgradeBlocked, deprecated, leftovers,
	}
}
