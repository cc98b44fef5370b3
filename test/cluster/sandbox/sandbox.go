// Package sandbox runs a process in user, network, mount and PID namespaces of
// its own. That needs no root, gives each cluster its own ports and addresses,
// and ends every process inside when the first one ends.
package sandbox

import "fmt"

// Addresses that exist only inside the sandbox.
const (
	NodeIP       = "10.10.0.1"
	PodRange     = "10.244.0.0/16"
	ServiceRange = "10.96.0.0/16"
)

const alternative = `Or run the specs on an existing cluster: set E2E_KUBECONFIG and E2E_REGISTRY (see docs/contributing.md).`

func unsupportedOS(goos string) error {
	return fmt.Errorf(`the test cluster needs Linux namespaces, which %s does not have.
Run it in a Linux virtual machine (Lima, WSL 2).
%s`, goos, alternative)
}

func namespacesRefused(cause error) error {
	return fmt.Errorf(`the test cluster needs unprivileged user namespaces, and this system refuses them: %w
Allow them with whichever applies:
  sudo sysctl user.max_user_namespaces=15000
  sudo sysctl kernel.unprivileged_userns_clone=1                (Debian)
  sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0    (Ubuntu 24.04 and later)
  docker run --privileged ...                                   (in a container)
%s`, cause, alternative)
}
