package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

var catalogMissing = Rule{
	Code: "catalog-missing", Stage: StageCatalog, Uses: []Input{InputCatalogs},
	Meaning: "A Subscription names a catalog that does not exist, or one that its namespace cannot see.",
	Causes:  causes(resolutionFailed, catalogDeleted),
	Find: eachSubscription(func(s *Snapshot, subscription *v1alpha1.Subscription) *Finding {
		source, ref, global := olm.CatalogOf(subscription), kube.RefTo(subscription), s.OLM.GlobalNamespace
		clause := fmt.Sprintf("no operators found from catalog %s in namespace %s referenced by", source.Name, source.Namespace)
		_, exists := s.catalog(source)
		var finding *Finding
		switch {
		case global != "" && !s.sees(source.Namespace):
			finding = about(ref, "Subscription %s names catalog %s, which namespace %q cannot see", ref.Name, source, s.Name).
				because(fmt.Sprintf("a namespace sees its own catalogs and, unless its OperatorGroup excludes them, those in %q", global))
		case !exists && s.hasAllCatalogsOf(source.Namespace):
			finding = about(ref, "Subscription %s names catalog %s, which does not exist", ref.Name, source)
		case strings.Contains(s.resolverMessage(), clause):
			finding = about(ref, "Subscription %s names catalog %s, which is missing, empty or out of its sight", ref.Name, source)
		default:
			return nil
		}
		if offering := s.catalogsOffering(subscription.Spec.Package); len(offering) == 1 {
			return finding.try(fmt.Sprintf("Catalog %s offers the package.", offering[0]),
				mergePatch(ref, fmt.Sprintf(`{"spec":{"source":%q,"sourceNamespace":%q}}`, offering[0].Name, offering[0].Namespace)))
		}
		return finding.try("Create the catalog, or correct spec.source and spec.sourceNamespace.", advice.Kubectl("get", "catalogsources", "-A"), on("edit", ref))
	}),
}

var catalogInvalid = Rule{
	Code: "catalog-invalid", Stage: StageCatalog, Shared: true, Uses: []Input{InputCatalogs},
	Meaning: "OLM rejects a CatalogSource's spec. A bad poll interval alone is a warning.",
	Causes:  causes(catalogUnreachable),
	Find: eachCatalog(func(_ *Snapshot, source Catalog) *Finding {
		finding := about(source.ref(), "the spec of catalog %s is invalid", source.key()).because(source.Message).try("Correct it.", on("edit", source.ref()))
		switch source.Reason {
		case v1alpha1.CatalogSourceSpecInvalidError, v1alpha1.CatalogSourceConfigMapError:
			return finding
		case v1alpha1.CatalogSourceIntervalInvalidError:
			finding.Severity = check.Warning
			return finding
		default:
			return nil
		}
	}),
}

var catalogPodRefused = Rule{
	Code: "catalog-pod-refused", Stage: StageCatalog, Shared: true, Uses: []Input{InputCatalogs},
	Meaning: "Pod Security, a quota or an admission policy keeps OLM from creating a catalog's pod.",
	Causes:  causes(catalogUnreachable),
	Find: eachCatalog(func(_ *Snapshot, source Catalog) *Finding {
		refused := containsAny(source.Message, "is forbidden", "denied")
		if source.Reason != v1alpha1.CatalogSourceRegistryServerError || source.State == olm.Connected || !refused {
			return nil
		}
		finding := about(source.ref(), "the pod of catalog %s is refused", source.key()).because(source.Message)
		if strings.Contains(source.Message, "violates PodSecurity") {
			return finding.try("Run it with the restricted security context.",
				mergePatch(source.ref(), `{"spec":{"grpcPodConfig":{"securityContextConfig":"restricted"}}}`))
		}
		return finding.graced(source.Created, patienceBrief).refusedIn(source.Namespace)
	}),
}

var catalogPodStuck = Rule{
	Code: "catalog-pod-stuck", Stage: StageCatalog, Shared: true, Uses: []Input{InputCatalogs, InputCatalogPods},
	Meaning: "A catalog's pod cannot be scheduled, pulled or started. It is a warning while an older pod still serves.",
	Causes:  causes(catalogUnreachable),
	Find: eachCatalog(func(s *Snapshot, source Catalog) *Finding {
		pods := s.podsServing(source)
		for _, pod := range pods {
			trouble, stuck := troubleOf(pod)
			if !stuck {
				continue
			}
			finding := about(source.ref(), "the pod of catalog %s does not start: %s", source.key(), trouble.reason).because(trouble.evidence...).
				try("Check the catalog's image and spec.secrets, or delete the catalog.", trouble.fix.Commands...)
			if slices.ContainsFunc(pods, kube.IsReady) {
				finding.Severity = check.Warning
			}
			return finding
		}
		return nil
	}),
}

var catalogUnreachable = Rule{
	Code: "catalog-unreachable", Stage: StageCatalog, Shared: true, Uses: []Input{InputCatalogs},
	Meaning: "OLM has no connection to a catalog, which stops resolution in every namespace that sees it.",
	Causes:  causes(catalogBlocks),
	Find: eachCatalog(func(s *Snapshot, source Catalog) *Finding {
		if source.State == olm.Connected {
			return nil
		}
		finding := about(source.ref(), "OLM cannot reach catalog %s", source.key()).
			because("connection: "+cmp.Or(source.State, "none"), source.Source, source.Message).graced(source.Created, patienceRetry).
			try("Check its address, its Service and any NetworkPolicy, or delete the catalog.", on("describe", source.ref()))
		// A large catalog takes minutes to load.
		for _, pod := range s.podsServing(source) {
			finding.graced(pod.CreationTimestamp.Time, patienceSchedule)
		}
		return finding
	}),
}

var unusableCatalog = pattern(`error using catalogsource ([^\s/]+)/([^\s:]+)|resolver cache from source ([^\s/]+)/([^\s:]+)`)

var catalogDeleted = Rule{
	Code: "catalog-deleted", Stage: StageCatalog, Needs: []Input{InputCatalogs},
	Meaning: "OLM still tries to read a catalog that has been deleted.",
	Causes:  causes(catalogBlocks),
	Find: func(s *Snapshot) []Finding {
		return each(s.blockingCatalogs(), func(source Catalog) *Finding {
			if _, exists := s.catalog(source.key()); exists || !s.hasAllCatalogsOf(source.Namespace) {
				return nil
			}
			finding := about(source.ref(), "OLM still tries to read catalog %s, which has been deleted", source.key()).because(s.resolverMessage()).
				try("If this lasts, restart OLM's catalog operator.")
			if deployment := withName(s.OLM.Deployments, catalogOperator); deployment != nil {
				finding.Fix.Commands = []string{advice.Kubectl("rollout", "restart", "deployment", deployment.Name, "-n", deployment.Namespace)}
			}
			return finding
		})
	},
}

var catalogBlocks = Rule{
	Code: "catalog-blocks-resolution", Stage: StageCatalog,
	Meaning: "OLM resolves nothing while any catalog in sight fails, even one that no Subscription uses.",
	Causes:  causes(resolutionFailed),
	Find: func(s *Snapshot) []Finding {
		return each(s.blockingCatalogs(), func(source Catalog) *Finding {
			finding := about(source.ref(), "catalog %s blocks all installs and upgrades in namespace %q", source.key(), s.Name).because(s.resolverMessage()).
				try("Repair or delete the catalog.", on("describe", source.ref()))
			if !slices.ContainsFunc(s.Subscriptions, func(sub *v1alpha1.Subscription) bool { return sub.Spec != nil && olm.CatalogOf(sub) == source.key() }) {
				finding.Summary += ", although no Subscription there uses it"
			}
			if current, _ := s.catalog(source.key()); current.State == olm.Connected {
				finding.graced(current.Connected, patienceStartup)
			}
			return finding
		})
	},
}

// blockingCatalogs returns the catalogs that the resolver could not read, with only their names.
func (s *Snapshot) blockingCatalogs() []Catalog {
	return mapped(unusableCatalog().FindAllStringSubmatch(s.resolverMessage(), -1), func(match []string) Catalog {
		// Older releases write the name first.
		return Catalog{Namespace: cmp.Or(match[1], match[4]), Name: cmp.Or(match[2], match[3])}
	})
}

// eachCatalog looks at the catalogs in sight. A global one can hit every namespace.
func eachCatalog(find func(*Snapshot, Catalog) *Finding) func(*Snapshot) []Finding {
	return func(s *Snapshot) []Finding {
		return each(s.Catalogs, func(source Catalog) *Finding {
			if !s.sees(source.Namespace) {
				return nil
			}
			finding := find(s, source)
			if finding != nil && source.Namespace != s.OLM.GlobalNamespace {
				finding.Namespace = source.Namespace
			}
			return finding
		})
	}
}

// sees reports whether OLM consults the catalogs of a namespace for this one.
func (s *Snapshot) sees(namespace string) bool {
	excluded := len(s.Groups) == 1 && s.Groups[0].Annotations[olm.ExcludeGlobalAnnotation] == "true"
	return s.covers(namespace) || (namespace == s.OLM.GlobalNamespace && !excluded)
}

func (s *Snapshot) hasAllCatalogsOf(namespace string) bool {
	return s.whyUnread(InputCatalogs) == "" && s.sees(namespace)
}

func (s *Snapshot) catalog(key types.NamespacedName) (Catalog, bool) {
	for _, source := range s.Catalogs {
		if source.key() == key {
			return source, true
		}
	}
	return Catalog{}, false
}

func (s *Snapshot) podsServing(source Catalog) []*corev1.Pod {
	return only(s.CatalogPods, func(pod *corev1.Pod) bool {
		return pod.Namespace == source.Namespace && pod.Labels[olm.CatalogPodLabel] == source.Name
	})
}

func (c Catalog) key() types.NamespacedName {
	return types.NamespacedName{Namespace: c.Namespace, Name: c.Name}
}

func (c Catalog) ref() kube.Ref {
	return kube.Ref{Kind: v1alpha1.CatalogSourceKind, Namespace: c.Namespace, Name: c.Name}
}
