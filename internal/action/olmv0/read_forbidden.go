package olmv0

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-operator/kubectl-operator/internal/check"
)

func unlessForbidden(err error) error {
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}

// skipIfForbidden turns a refusal to read into checks that are reported as skipped.
func skipIfForbidden(err error, what string, codes ...check.Code) ([]check.Finding, error) {
	switch {
	case err == nil:
		return nil, nil
	case apierrors.IsForbidden(err):
		return check.NotRun("you may not "+what, codes...), nil
	default:
		return nil, fmt.Errorf("%s: %w", what, err)
	}
}
