package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// WithEnv adds NAME=value pairs to the environment of commands. They win over
// the harness's own, such as KUBECONFIG.
func (s Scenario) WithEnv(variables ...string) *Scenario {
	s.env = slices.Concat(s.env, variables)
	return &s
}

// WithStdin pipes text into commands.
func (s Scenario) WithStdin(text string) *Scenario {
	s.stdin = text
	return &s
}

// Run runs the plugin to its end.
func (s *Scenario) Run(args ...string) Result {
	GinkgoHelper()
	return s.Start(args...).Wait()
}

// Start starts the plugin in the background.
func (s *Scenario) Start(args ...string) *Process {
	GinkgoHelper()
	return s.start(s.command(plugin(), args))
}

// Kubectl runs kubectl to its end.
func (s *Scenario) Kubectl(args ...string) Result {
	GinkgoHelper()
	return s.StartProgram(suite.Kubectl, args...).Wait()
}

// StartProgram starts any program, with kubectl and the plugin on its PATH.
func (s *Scenario) StartProgram(program string, args ...string) *Process {
	GinkgoHelper()
	return s.start(s.command(program, args))
}

// KubectlPath is where kubectl is.
func KubectlPath() string { return suite.Kubectl }

// Kubeconfig writes a kubeconfig for the scenario's user and namespace, and
// returns its path.
func (s *Scenario) Kubeconfig() string {
	GinkgoHelper()
	config := must(clientcmd.LoadFromFile(suite.kubeconfig))
	Expect(clientcmd.ResolveLocalPaths(config)).To(Succeed())
	Expect(clientcmdapi.MinifyConfig(config)).To(Succeed())
	current := config.Contexts[config.CurrentContext]
	current.Namespace = s.Namespace
	if s.user != nil {
		config.AuthInfos[current.AuthInfo] = &clientcmdapi.AuthInfo{Token: s.user.Token}
	}
	if s.bridge != nil {
		s.bridge.Reroute(config)
	}
	// A file for each call, so that no running command sees one being written.
	path := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	Expect(clientcmd.WriteToFile(*config, path)).To(Succeed())
	return path
}

// CacheDir is the XDG_CACHE_HOME of commands.
func (s *Scenario) CacheDir() string { return filepath.Join(s.Home, ".cache") }

func plugin() string {
	GinkgoHelper()
	if suite.PluginError != "" {
		Fail(suite.PluginError)
	}
	return suite.Plugin
}

func (s *Scenario) command(program string, args []string) *exec.Cmd {
	GinkgoHelper()
	path := []string{filepath.Dir(suite.Plugin), filepath.Dir(suite.Kubectl), os.Getenv("PATH")}
	cmd := exec.CommandContext(s.Ctx, program, args...)
	cmd.Dir = s.Home
	cmd.Env = append([]string{
		"PATH=" + strings.Join(path, string(os.PathListSeparator)),
		"HOME=" + s.Home,
		"XDG_CACHE_HOME=" + s.CacheDir(),
		"KUBECONFIG=" + s.Kubeconfig(),
		"TERM=xterm-256color",
		"LANG=C.UTF-8",
	}, s.env...)
	return cmd
}
