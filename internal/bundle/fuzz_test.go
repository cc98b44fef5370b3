package bundle_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

func FuzzManifests(f *testing.F) {
	f.Add(operator + "\n---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a}, roleRef: {kind: Role, name: b}}")
	f.Add(operator + "\n---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.b.c}}")
	f.Add("kind: ClusterServiceVersion\n---\n{kind: ClusterRole, rules: [null]}")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parse(strings.Split(text, "\n---\n")...)
		if err != nil {
			return
		}
		NewWithT(t).Expect(parsed.CSV).NotTo(BeNil())
		parsed.Rights()
		_, _ = parsed.InstallerRules("app", olm.NewScope("home", "watched"))
	})
}
