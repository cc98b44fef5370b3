package olmv1

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

const watchNamespaceField = "watchNamespace"

// Config is an extension's spec.config.inline, whose fields each bundle may define.
type Config map[string]json.RawMessage

// ParseConfig reads the inline configuration, with or without the "config:" and "inline:" lines above it.
func ParseConfig(text []byte) (Config, error) {
	config := Config{}
	if err := kube.DecodeOne(text, &config); err != nil {
		return nil, err
	}
	for _, wrapper := range []string{"config", "inline"} {
		delete(config, "configType")
		if inner, wrapped := config[wrapper]; wrapped {
			if len(config) > 1 {
				return nil, fmt.Errorf("it has fields both inside and outside %q", wrapper)
			}
			if config = (Config{}); json.Unmarshal(inner, &config) != nil || config == nil {
				return nil, fmt.Errorf("%q must hold fields with their values", wrapper)
			}
		}
	}
	if raw, given := config[watchNamespaceField]; given {
		if err := kube.ValidateNamespace(config.watchNamespace()); err != nil {
			return nil, fmt.Errorf("%s: %s is not the name of one namespace", watchNamespaceField, raw)
		}
	}
	return config, nil
}

func configOf(extension *ocv1.ClusterExtension) Config {
	config := Config{}
	if stored := extension.Spec.Config; stored != nil && stored.Inline != nil {
		// The CRD admits only objects.
		_ = json.Unmarshal(stored.Inline.Raw, &config)
	}
	return config
}

func (c Config) watchNamespace() (namespace string) {
	_ = json.Unmarshal(c[watchNamespaceField], &namespace)
	return namespace
}

func scopeOf(extension *ocv1.ClusterExtension) olm.Scope {
	return olm.NewScope(extension.Spec.Namespace, configOf(extension).watchNamespace())
}

// applyConfig keeps the watched namespace when a file names none, since losing it would widen the operator's reach.
func (s Settings) applyConfig(extension *ocv1.ClusterExtension) (err error) {
	before := configOf(extension)
	config := maps.Clone(before)
	if s.Config != nil {
		maps.DeleteFunc(config, func(field string, _ json.RawMessage) bool { return field != watchNamespaceField })
		maps.Copy(config, s.Config)
	}
	if s.WatchNamespace != nil {
		if config[watchNamespaceField], err = json.Marshal(*s.WatchNamespace); *s.WatchNamespace == "" {
			delete(config, watchNamespaceField)
		}
	}
	switch {
	case err != nil || reflect.DeepEqual(config, before):
		return err
	case len(config) == 0:
		extension.Spec.Config = nil
		return nil
	}
	raw, err := json.Marshal(config)
	extension.Spec.Config = &ocv1.ClusterExtensionConfig{ConfigType: ocv1.ClusterExtensionConfigTypeInline, Inline: &apiextensionsv1.JSON{Raw: raw}}
	return err
}
