package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
	"github.com/kubectl-operator/kubectl-operator/test/internal/repo"
)

// A flag is written [-s/]--long[=value], once for each value that must stay valid.
const (
	globalFlags    = "-n/--namespace=team --timeout=1m "
	getFlags       = "-o/--output=json --output=yaml -l/--selector=tier=gold "
	dryRunFlags    = "--dry-run=All -o/--output=json --output=yaml "
	extensionFlags = dryRunFlags + "-c/--channels=stable,fast -v/--version=1.x -l/--catalog-selector=tier=gold --labels=a=b,c=d " +
		"--upgrade-constraint-policy=CatalogProvided --upgrade-constraint-policy=SelfCertified " +
		"--crd-upgrade-safety-enforcement=Strict --crd-upgrade-safety-enforcement=None "
	clusterCatalogFlags = dryRunFlags + "--priority=-5 --available=true --available=false --source-poll-interval-minutes=0 " +
		"--source-poll-interval-minutes=-1 --labels=a=b,c=d --image=registry.example.com/catalog:latest "
)

// keptFlags are the commands of operator-framework/kubectl-operator, with the flags of all its releases.
var keptFlags = map[string]string{
	"catalog add":    "-d/--display-name=Team -p/--publisher=Us --cleanup-timeout=1m -t/--timeout=1m",
	"catalog list":   "-A/--all-namespaces",
	"catalog remove": "",
	"install": "-c/--channel=stable -a/--approval=Manual --approval=Automatic -v/--version=1.0.0 -w/--watch=a,b " +
		"-C/--create-operator-group --cleanup-timeout=1m -t/--timeout=1m -i/--install-mode=AllNamespaces " +
		"--install-mode=OwnNamespace --install-mode=SingleNamespace=a --install-mode=MultiNamespace=a,b",
	"upgrade": "-c/--channel=stable -t/--timeout=1m",
	"uninstall": "-X/--delete-all --delete-operator --delete-operator-groups --delete-operator-group-names=a,b " +
		"-s/--operand-strategy=abort --operand-strategy=ignore --operand-strategy=delete " +
		"--delete-crds --delete-operator-group --delete-add",
	"list":           "-A/--all-namespaces",
	"list-available": "-c/--catalog=team --catalog=olm/team",
	"list-operands":  "-o/--output=json --output=yaml",
	"describe":       "-c/--catalog=olm/team -C/--channel=stable -L/--with-long-description",
	"version":        "",

	"olmv1 get extension":     getFlags,
	"olmv1 get catalog":       getFlags,
	"olmv1 search catalog":    getFlags + "--catalog=team --package=app --list-versions --catalogd-namespace=olmv1-system",
	"olmv1 install extension": extensionFlags + "-p/--package-name=app -s/--service-account=default --cleanup-timeout=1m",
	"olmv1 update extension":  extensionFlags + "--ignore-unset --ignore-unset=false",
	"olmv1 create catalog":    clusterCatalogFlags + "--cleanup-timeout=1m",
	"olmv1 update catalog":    clusterCatalogFlags + "--ignore-unset --ignore-unset=false",
	"olmv1 delete extension":  dryRunFlags + "-a/--all",
	"olmv1 delete catalog":    dryRunFlags + "-a/--all",
	"olmv1 install":           "",
	"olmv1 uninstall":         "",
}

// spellings returns the arguments that give flags by name and by shorthand, and how help pairs the two.
func spellings(flags string) (long, short, pairs []string) {
	for flag := range strings.FieldsSeq(flags) {
		names, value, takesValue := strings.Cut(flag, "=")
		shorthand, name, abbreviated := strings.Cut(names, "/")
		if !abbreviated {
			long = append(long, flag)
			continue
		}
		long, short = append(long, strings.TrimPrefix(flag, shorthand+"/")), append(short, shorthand)
		if takesValue {
			short = append(short, value)
		}
		pairs = append(pairs, shorthand+", "+name+" ")
	}
	return long, short, pairs
}

var _ = Describe("compatibility", Label("compat"), func() {
	It("accepts every command, flag, shorthand and value", func() {
		s := NewScenario()
		// Flags are parsed before help is shown, so asking for it tries them without running anything.
		Expect(s.Run("install", "--no-such-flag", "--help")).To(ExitWith(2))
		Expect(s.Run("install", "--approval=Sometimes", "--help")).To(ExitWith(2))

		for command, flags := range keptFlags {
			words := strings.Fields(command)
			long, short, pairs := spellings(globalFlags + flags)
			usage := Stdout("Usage:\n  kubectl operator " + command + " ")
			Expect(s.Run(slices.Concat(words, long, []string{"--help"})...)).To(Pass(usage, Stdout(pairs...)))
			if len(words) == 3 {
				words[2] += "s" // Each noun of olmv1 has a plural too.
			}
			Expect(s.Run(slices.Concat(words, short, []string{"-h"})...)).To(Pass(usage))
		}
		Expect(s.Run("help", "catalog", "add")).To(Pass(Stdout("kubectl operator catalog add ")))
		for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
			Expect(s.Run("completion", shell)).To(Pass(Stdout("__complete")))
		}
		Expect(s.Run("version")).To(Pass(StdoutShould(MatchRegexp(`^version\.Info\{GitVersion:"[^"]+", GitCommit:"[^"]+", ` +
			`GitCommitTime:"[^"]+", GitTreeState:"[^"]+", GoVersion:"go[^"]+", Compiler:"gc", Platform:"\w+/\w+"\}\n$`))))
	})

	It("releases for every platform", func() {
		root, err := repo.Root()
		Expect(err).NotTo(HaveOccurred())
		content, err := os.ReadFile(filepath.Join(root, ".goreleaser.yml"))
		Expect(err).NotTo(HaveOccurred())
		var config struct{ Builds []struct{ Targets []string } }
		Expect(yaml.Unmarshal(content, &config)).To(Succeed())
		Expect(config.Builds).To(ConsistOf(HaveField("Targets",
			ContainElements("darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64", "windows_amd64"))))
	})
})
