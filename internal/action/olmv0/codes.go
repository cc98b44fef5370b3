package olmv0

import "github.com/kubectl-operator/kubectl-operator/internal/check"

// Codes of findings that only inform or warn.
const (
	codeInstallPlan check.Code = "install-plan"
	codeAlsoMoves   check.Code = "also-moves"
	codeApproval    check.Code = "approval"
)
