package plan

import (
	"context"
	"errors"
	"fmt"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
)

func consent(ctx context.Context, plan *Plan, reporter Reporter, options Options) error {
	if options.Yes {
		return nil
	}
	if options.Question != "" {
		if err := ask(ctx, reporter, options.Question, nil, "these changes need your consent"); err != nil {
			return err
		}
	}
	if len(plan.Grants) > 0 {
		if err := ask(ctx, reporter, "Grant these permissions?", nil, "granting these permissions needs your consent"); err != nil {
			return err
		}
	}
	if len(plan.Destroys) == 0 {
		return nil
	}
	objects := make([]string, len(plan.Destroys))
	for i, object := range plan.Destroys {
		objects[i] = object.String()
	}
	count := advice.Count(len(objects), "custom resource")
	return ask(ctx, reporter, "Destroy "+count+"?", objects, "this would destroy "+count+", which needs your consent")
}

// Consent asks for a yes before a plan's first write. Without a terminal, it fails with the refusal.
func (r *Run) Consent(ctx context.Context, question, refusal string) error {
	return ask(ctx, r, question, nil, refusal)
}

func ask(ctx context.Context, reporter Reporter, question string, details []string, unasked string) error {
	agreed, err := reporter.Confirm(ctx, question, details)
	switch {
	case errors.Is(err, ErrNobodyToAsk):
		return advice.Errorf("%s; nothing was changed", unasked).Detail(details...).Try("Add --yes to give it.")
	case err != nil:
		return fmt.Errorf("%w waiting for an answer; nothing was changed", err)
	case !agreed:
		return errors.New("declined; nothing was changed")
	default:
		return nil
	}
}
