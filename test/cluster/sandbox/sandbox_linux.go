package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/vishvananda/netlink"
)

// Supported reports why this system cannot make a sandbox, if it cannot.
func Supported() error {
	// The namespaces are made before the program is looked for, so "no such
	// file" shows that making them worked.
	if err := Start(exec.Command("/proc/self/no-such-program")); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// Start starts cmd as the first process, and the root user, of a new sandbox.
func Start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		// Ctrl-C in the terminal is not meant for the cluster's programs.
		Setsid: true,
	}
	return explain(cmd.Start())
}

// Furnish gives a new sandbox its addresses, an empty /run and a resolver at
// NodeIP. The sandbox's first process calls it.
func Furnish() error {
	if os.Getpid() != 1 {
		return errors.New("refusing to change mounts and routes outside a sandbox")
	}
	if err := mount(); err != nil {
		return explain(fmt.Errorf("mounting: %w", err))
	}
	if err := route(); err != nil {
		return explain(fmt.Errorf("adding addresses: %w", err))
	}
	return nil
}

// StartInPod starts cmd inside a sandbox with a host name of its own, and with
// the directory source in place of target.
func StartInPod(cmd *exec.Cmd, hostname, source, target string) error {
	result := make(chan error)
	go func() {
		// The namespaces are this thread's alone. Left locked, it is never reused.
		runtime.LockOSThread()
		err := syscall.Unshare(syscall.CLONE_NEWNS | syscall.CLONE_NEWUTS)
		if err == nil {
			err = errors.Join(syscall.Sethostname([]byte(hostname)), syscall.Mount(source, target, "", syscall.MS_BIND, ""))
		}
		if err == nil {
			err = cmd.Start()
		}
		result <- err
	}()
	return <-result
}

func explain(err error) error {
	for _, refusal := range []error{syscall.EPERM, syscall.EACCES, syscall.ENOSPC, syscall.EINVAL, syscall.EUSERS} {
		if errors.Is(err, refusal) {
			return namespacesRefused(err)
		}
	}
	return err
}

func mount() error {
	// Under systemd this is a link into /run, which is about to be hidden.
	resolvConf, err := filepath.EvalSymlinks("/etc/resolv.conf")
	if err != nil {
		return err
	}
	if err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := syscall.Mount("tmpfs", "/run", "tmpfs", 0, ""); err != nil {
		return err
	}
	content := []byte("nameserver " + NodeIP + "\n")
	if strings.HasPrefix(resolvConf, "/run/") {
		if err := os.MkdirAll(filepath.Dir(resolvConf), 0o755); err != nil {
			return err
		}
		return os.WriteFile(resolvConf, content, 0o644)
	}
	if err := os.WriteFile("/run/resolv.conf", content, 0o644); err != nil {
		return err
	}
	return syscall.Mount("/run/resolv.conf", resolvConf, "", syscall.MS_BIND, "")
}

// route makes whole ranges local, since Kubernetes refuses loopback endpoints.
func route() error {
	loopback, err := netlink.LinkByName("lo")
	if err != nil {
		return err
	}
	if err := netlink.LinkSetUp(loopback); err != nil {
		return err
	}
	for _, cidr := range []string{NodeIP + "/32", PodRange, ServiceRange} {
		_, network, err := net.ParseCIDR(cidr)
		if err != nil {
			return err
		}
		err = netlink.RouteAdd(&netlink.Route{
			LinkIndex: loopback.Attrs().Index,
			Dst:       network,
			Table:     syscall.RT_TABLE_LOCAL,
			Type:      syscall.RTN_LOCAL,
			Scope:     netlink.SCOPE_HOST,
		})
		if err != nil {
			return err
		}
	}
	return nil
}
