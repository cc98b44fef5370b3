package olmv0

import (
	"context"
	"fmt"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

func (r *removal) planGroups() {
	for _, group := range r.state.Groups {
		users := r.groupUsers(r.state)
		switch {
		case len(users) > 0 && r.request.DeleteGroups:
			r.plan.Keep(kube.RefTo(group), "it also serves "+strings.Join(users, ", "))
		case len(users) > 0:
		case !r.request.DeleteGroups:
			r.plan.Keep(kube.RefTo(group), "--delete-operator-groups removes it")
		case len(r.request.GroupNames) > 0 && !slices.Contains(r.request.GroupNames, group.Name):
			r.plan.Keep(kube.RefTo(group), "--delete-operator-group-names does not name it")
		default:
			r.plan.Add(r.deleteGroup(group))
		}
	}
}

func (r *removal) groupUsers(state olm.Namespace) []string {
	var users []string
	for _, operator := range state.Operators() {
		if !r.isLeaving(operator) {
			users = append(users, operator.Package)
		}
	}
	return users
}

func (r *removal) deleteGroup(group *operatorsv1.OperatorGroup) plan.Step {
	return plan.Delete(r.cluster, group, r.request.Wait).Provided(func(ctx context.Context) error {
		state, err := readObjects(ctx, r.cluster, r.namespace, false)
		if users := r.groupUsers(state); err == nil && len(users) > 0 {
			return fmt.Errorf("kept OperatorGroup %s: %s has come to use it", group.Name, strings.Join(users, ", "))
		}
		return err
	})
}
