package olmv0

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// ParseEnv reads NAME=VALUE. The value may hold anything, commas included.
func ParseEnv(text string) ([]corev1.EnvVar, error) {
	name, value, found := strings.Cut(text, "=")
	if !found {
		return nil, errors.New("write NAME=VALUE")
	}
	if name = strings.TrimSpace(name); len(validation.IsEnvVarName(name)) > 0 {
		return nil, fmt.Errorf("%q is not the name of an environment variable", name)
	}
	return []corev1.EnvVar{{Name: name, Value: value}}, nil
}

// ParseConfig reads a Subscription's spec.config, with or without its "config:" line.
func ParseConfig(text []byte) (v1alpha1.SubscriptionConfig, error) {
	var file struct {
		v1alpha1.SubscriptionConfig
		Wrapped *v1alpha1.SubscriptionConfig `json:"config"`
	}
	err := kube.DecodeOne(text, &file)
	if errors.Is(err, resource.ErrFormatWrong) || errors.Is(err, resource.ErrSuffix) {
		err = errors.New("a size or an amount of CPU has a unit that Kubernetes does not know: write 512Mi, 1G or 250m")
	}
	if err != nil || file.Wrapped == nil {
		return file.SubscriptionConfig, err
	}
	if !isZero(&file.SubscriptionConfig) {
		return *file.Wrapped, errors.New(`it has fields both inside and outside "config"`)
	}
	return *file.Wrapped, nil
}

// mergeConfig puts the variables into the config. It leaves out whatever is
// empty: OLM would take an empty "resources" as the order to drop the bundle's own.
func mergeConfig(config v1alpha1.SubscriptionConfig, env []corev1.EnvVar) *v1alpha1.SubscriptionConfig {
	merged := config.DeepCopy()
	for _, variable := range env {
		merged.Env = append(slices.DeleteFunc(merged.Env, func(v corev1.EnvVar) bool { return v.Name == variable.Name }), variable)
	}
	merged.Resources, merged.Selector, merged.Affinity = nilIfZero(merged.Resources), nilIfZero(merged.Selector), nilIfZero(merged.Affinity)
	return nilIfZero(merged)
}

func isZero[T any](value *T) bool { return value == nil || equality.Semantic.DeepEqual(value, new(T)) }

func nilIfZero[T any](value *T) *T {
	if isZero(value) {
		return nil
	}
	return value
}
