package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const forbidVariable = "FORBID_USER_NAMESPACES"

// TestMain doubles as a system with user namespaces off. The limit that it
// lowers belongs to the sandbox's own user namespace, and ends with it.
func TestMain(m *testing.M) {
	if os.Getenv(forbidVariable) == "" || os.Getpid() != 1 {
		os.Exit(m.Run())
	}
	if err := os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Println(Supported())
}

var _ = Describe("On Linux", func() {
	It("says which setting to change when user namespaces are off", func() {
		if err := Supported(); err != nil {
			Skip(err.Error())
		}
		var output strings.Builder
		cmd := exec.Command("/proc/self/exe")
		cmd.Env, cmd.Stdout = []string{forbidVariable + "=1"}, &output
		Expect(Start(cmd)).To(Succeed())
		if cmd.Wait() != nil {
			Skip("cannot turn user namespaces off in a sandbox: " + output.String())
		}
		Expect(output.String()).To(And(
			ContainSubstring("needs unprivileged user namespaces"),
			ContainSubstring("sysctl user.max_user_namespaces"),
			ContainSubstring("E2E_KUBECONFIG"),
		))
	})
})
