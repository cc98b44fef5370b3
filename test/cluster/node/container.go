package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Names that OLM gives to the containers of its catalog and unpack pods.
const (
	catalogServer  = "registry-server"
	catalogContent = "extract-content"
	bundleExtract  = "extract"
	bundleContent  = "pull"
)

const catalogDirLabel = "operators.operatorframework.io.index.configs.v1"

// exit is how a container ended.
type exit struct {
	code    int
	message string
}

func failure(err error) exit { return exit{code: 1, message: err.Error()} }

// runContainer runs the pod's first container until it exits or ctx ends.
func (w *podWorker) runContainer(ctx context.Context, running func(ready bool)) exit {
	container := w.pod.Spec.Containers[0]
	if program, ok := w.program(); ok {
		if program.InCluster {
			var err error
			if program, err = w.inCluster(ctx, program); err != nil {
				return failure(err)
			}
		}
		return w.runProgram(ctx, program, running)
	}
	content := w.contentContainer()
	if content.Name == "" {
		return w.pretend(ctx, running)
	}

	root := filepath.Join(w.dir, "root")
	if err := w.images[content.Image].unpack(root); err != nil {
		return failure(err)
	}
	if container.Name == bundleExtract {
		// The later flag wins, and points at where the bundle is here.
		command := slices.Concat([]string{w.OPM}, container.Command[1:], []string{"-m", root + "/"})
		return w.runProgram(ctx, Program{Command: command}, running)
	}
	dir, err := w.catalogDir(content)
	if err != nil {
		return failure(err)
	}
	port := w.nextPort()
	return w.runProgram(ctx, Program{Port: port, Command: []string{
		w.OPM, "serve", filepath.Join(root, dir), "--port", strconv.Itoa(port),
		"--pprof-addr=", "--termination-log", filepath.Join(w.dir, "termination-log"),
	}}, running)
}

// contentContainer returns the container whose image holds a catalog or a
// bundle. Other pods have none, and get the zero value.
func (w *podWorker) contentContainer() corev1.Container {
	main := w.pod.Spec.Containers[0]
	for _, init := range w.pod.Spec.InitContainers {
		if main.Name == catalogServer && init.Name == catalogContent || main.Name == bundleExtract && init.Name == bundleContent {
			return init
		}
	}
	if main.Name == catalogServer {
		return main
	}
	return corev1.Container{}
}

func (w *podWorker) catalogDir(content corev1.Container) (string, error) {
	for _, arg := range content.Args {
		if dir, ok := strings.CutPrefix(arg, "--catalog.from="); ok {
			return dir, nil
		}
	}
	if dir := w.images[content.Image].labels[catalogDirLabel]; dir != "" {
		return dir, nil
	}
	return "", errors.New("the image is not a file-based catalog: it has no label " + catalogDirLabel)
}

// pretend acts out what the labels of an operator's image ask for.
func (w *podWorker) pretend(ctx context.Context, running func(ready bool)) exit {
	labels := w.images[w.pod.Spec.Containers[0].Image].labels
	if output, crashes := labels[CrashLabel]; crashes {
		if err := os.WriteFile(w.logFile(), []byte(output+"\n"), 0o644); err != nil {
			return failure(err)
		}
		return exit{code: 1, message: output}
	}
	if text, slow := labels[ReadyAfterLabel]; slow {
		delay, err := time.ParseDuration(text)
		if err != nil {
			return failure(fmt.Errorf("label %s: %w", ReadyAfterLabel, err))
		}
		running(false)
		sleep(ctx, delay)
	}
	running(true)
	if w.pod.Spec.RestartPolicy == corev1.RestartPolicyAlways {
		<-ctx.Done()
	}
	return exit{}
}
