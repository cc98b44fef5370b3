package node

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-operator/kubectl-operator/test/cluster/sandbox"
)

// ServiceAccountDir is where a program in a pod looks for its credentials.
const ServiceAccountDir = "/run/secrets/kubernetes.io/serviceaccount"

// tokenLifetime outlasts any cluster, since nothing renews a pod's token.
const tokenLifetime = 30 * 24 * time.Hour

// inCluster returns a program that gets what its pod's spec promises: its
// arguments, Secrets, host name and ServiceAccount.
func (w *podWorker) inCluster(ctx context.Context, program Program) (Program, error) {
	container, root := w.pod.Spec.Containers[0], filepath.Join(w.dir, "root")
	if err := errors.Join(w.writeCredentials(ctx, root), w.writeSecrets(ctx, root), w.trustRegistry()); err != nil {
		return program, err
	}
	if program.PodPort != 0 {
		program.Port = w.nextPort()
	}
	expand := strings.NewReplacer("=/", "="+root+"/", "$(POD_IP)", w.ip, "$(PORT)", strconv.Itoa(program.Port))
	args := slices.Concat(container.Args, program.Command[1:])
	program.Command = []string{program.Command[0]}
	for _, arg := range args {
		program.Command = append(program.Command, expand.Replace(arg))
	}
	return program, nil
}

func (w *podWorker) startInCluster(cmd *exec.Cmd) error {
	cmd.Env = slices.DeleteFunc(cmd.Env, func(variable string) bool { return strings.HasPrefix(variable, "KUBECONFIG=") })
	// As root, the image library would keep its files outside HOME.
	cmd.Env = append(cmd.Env, "_CONTAINERS_ROOTLESS_UID=1000", "CONTAINERS_REGISTRIES_CONF="+w.registriesFile())
	// A controller that is killed outright keeps its Lease for minutes.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = time.Duration(*w.pod.Spec.TerminationGracePeriodSeconds) * time.Second
	return sandbox.StartInPod(cmd, w.pod.Name, filepath.Join(w.dir, "root", ServiceAccountDir), ServiceAccountDir)
}

func (w *podWorker) writeCredentials(ctx context.Context, root string) error {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLifetime.Seconds()))}}
	granted, err := w.Client.CoreV1().ServiceAccounts(w.pod.Namespace).CreateToken(ctx, w.pod.Spec.ServiceAccountName, request, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	ca, err := os.ReadFile(filepath.Join(ServiceAccountDir, "ca.crt"))
	if err != nil {
		return err
	}
	return writeFiles(filepath.Join(root, ServiceAccountDir), map[string][]byte{
		"token": []byte(granted.Status.Token), "ca.crt": ca, "namespace": []byte(w.pod.Namespace),
	})
}

// writeSecrets fills the volumes that list items of a Secret.
func (w *podWorker) writeSecrets(ctx context.Context, root string) error {
	for _, mount := range w.pod.Spec.Containers[0].VolumeMounts {
		source := w.pod.Spec.Volumes[slices.IndexFunc(w.pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })].Secret
		if source == nil {
			continue
		}
		secret, err := w.Client.CoreV1().Secrets(w.pod.Namespace).Get(ctx, source.SecretName, metav1.GetOptions{})
		if err != nil {
			return err
		}
		files := map[string][]byte{}
		for _, item := range source.Items {
			files[item.Path] = secret.Data[item.Key]
		}
		if err := writeFiles(filepath.Join(root, mount.MountPath), files); err != nil {
			return err
		}
	}
	return nil
}

func (w *podWorker) registriesFile() string {
	return filepath.Join(w.dir, ".config", "containers", "registries.conf")
}

// trustRegistry lets the program pull unsigned images over plain HTTP.
func (w *podWorker) trustRegistry() error {
	dir, registries := filepath.Split(w.registriesFile())
	return writeFiles(dir, map[string][]byte{
		registries:    fmt.Appendf(nil, "[[registry]]\nlocation = %q\ninsecure = true\n", w.Registry),
		"policy.json": []byte(`{"default": [{"type": "insecureAcceptAnything"}]}`),
	})
}

// probeReadiness asks once, as the container's readiness probe says.
func (w *podWorker) probeReadiness(ctx context.Context) bool {
	probe := w.pod.Spec.Containers[0].ReadinessProbe.HTTPGet
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+hostPort(w.ip, portNumber(w.pod, probe.Port))+probe.Path, nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func writeFiles(dir string, files map[string][]byte) error {
	err := os.MkdirAll(dir, 0o700)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	return err
}
