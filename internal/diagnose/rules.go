package diagnose

// Rules returns the rules for OLM v0, each cause before its consequences.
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

// V1Rules is Rules for a snapshot of OLM v1.
func V1Rules() []Rule {
	return []Rule{
		v1Absent, operatorControllerDown, catalogdDown, extensionIgnored,
		clusterCatalogFailing, clusterCatalogLoading,
		extensionCatalogUnusable, extensionNoMatch, extensionNoSuccessor, extensionCatalogsTie, extensionHasDependencies,
		extensionPullFailed, extensionModeUnsupported, extensionFeatureUnsupported, extensionBundleInvalid, extensionConfigInvalid,
		extensionNamespaceMissing, extensionAccountMissing, extensionForbidden, extensionCRDUnsafe, extensionOwnerConflict, extensionFailing,
		scaledToZero, podsRefused, podStuck, podUnready, extensionNotRunning, extensionRolloutStalled,
		extensionTerminating, clusterCatalogTerminating,
		extensionDeprecated, clusterCatalogDisabled,
	}
}

func (s *Snapshot) rules() []Rule {
	if s.V1 != nil {
		return V1Rules()
	}
	return Rules()
}
