package diagnose

import (
	ocv1 "github.com/operator-framework/operator-controller/api/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

var v1Absent = Rule{
	Code: "olm-v1-absent", Stage: StagePlatform, Shared: true,
	Meaning: "The cluster does not serve OLM v1's API.",
	Find: ifAbsent("v1", ocv1.GroupVersion.WithResource("clusterextensions"), func(*Snapshot) advice.Fix {
		return advice.Do("Install OLM v1, choose another cluster with --context, or examine OLM v0.", advice.Plugin("olmv0", "debug", "-A"))
	}),
}

var operatorControllerDown = Rule{
	Code: "operator-controller-down", Stage: StagePlatform, Shared: true, Needs: []Input{InputOLM},
	Meaning: "operator-controller has no available pod.",
	Causes:  causes(extensionIgnored, extensionTerminating),
	Find:    eachOutage(operatorController),
}

var catalogdDown = Rule{
	Code: "catalogd-down", Stage: StagePlatform, Shared: true, Needs: []Input{InputOLM},
	Meaning: "catalogd has no available pod.",
	Causes:  causes(clusterCatalogLoading, clusterCatalogTerminating),
	Find:    eachOutage(catalogd),
}

var extensionIgnored = Rule{
	Code: "extension-ignored", Stage: StagePlatform,
	Meaning: "operator-controller has not acted on the extension's present spec for three minutes.",
	Find: eachSetback(setbackUnseen, func(s *Snapshot, extension *ocv1.ClusterExtension, _ setback) *Finding {
		return about(kube.RefTo(extension), "operator-controller has not acted on the spec of extension %s yet", extension.Name).
			graced(lastEdit(extension), patienceSchedule).
			try("It handles one extension at a time, so a slow image holds up all. See that it runs, and read its log.", s.logOf(operatorController))
	}),
}
