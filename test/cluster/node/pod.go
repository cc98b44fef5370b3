package node

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// podWorker sees one pod through from scheduling to deletion.
type podWorker struct {
	*node
	pod     *corev1.Pod
	ip      string
	dir     string
	started metav1.Time
	// images holds the images pulled so far, by reference.
	images map[string]image
	stop   context.CancelFunc
}

func (n *node) watchPods(ctx context.Context) {
	n.pods = watch(ctx, n, "pods", &corev1.Pod{}, func(pod *corev1.Pod) {
		worker, known := n.workers.Load(pod.UID)
		if !known {
			worker = n.startWorker(ctx, pod)
			n.workers.Store(pod.UID, worker)
		}
		if pod.DeletionTimestamp != nil {
			worker.(*podWorker).stop()
		}
	}, func(pod *corev1.Pod) {
		if worker, known := n.workers.LoadAndDelete(pod.UID); known {
			worker.(*podWorker).stop()
		}
	})
}

func (n *node) startWorker(ctx context.Context, pod *corev1.Pod) *podWorker {
	podCtx, stop := context.WithCancel(ctx)
	w := &podWorker{
		node:    n,
		pod:     pod,
		ip:      n.nextPodIP(),
		dir:     filepath.Join(n.WorkDir, string(pod.UID)),
		started: metav1.Now(),
		images:  map[string]image{},
		stop:    stop,
	}
	go func() {
		w.logError(podCtx, w.run(podCtx))
		<-podCtx.Done()
		w.logError(ctx, w.remove(ctx))
	}()
	return w
}

func (w *podWorker) run(ctx context.Context) error {
	if !labels.SelectorFromSet(w.pod.Spec.NodeSelector).Matches(labels.Set(nodeLabels)) {
		w.reportUnschedulable(ctx)
		return nil
	}
	if err := w.bind(ctx); err != nil {
		return err
	}
	if err := os.MkdirAll(w.dir, 0o755); err != nil {
		return err
	}
	if !w.pullImages(ctx) {
		return nil
	}
	for restarts := int32(0); ; restarts++ {
		exit := w.runContainer(ctx, func(ready bool) { w.reportRunning(ctx, ready, restarts) })
		if err := ctx.Err(); err != nil {
			return err
		}
		if w.pod.Spec.RestartPolicy == corev1.RestartPolicyNever {
			w.reportFinished(ctx, exit)
			return nil
		}
		backOff := 10 * time.Second << min(restarts, 4)
		w.reportCrashLoop(ctx, exit, restarts+1, backOff)
		if !sleep(ctx, backOff) {
			return nil
		}
	}
}

func (w *podWorker) bind(ctx context.Context) error {
	if w.pod.Spec.NodeName != "" {
		return nil
	}
	return w.Client.CoreV1().Pods(w.pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: w.pod.Name, UID: w.pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: nodeName},
	}, metav1.CreateOptions{})
}

// remove ends the pod's grace period, now that its process is gone.
func (w *podWorker) remove(ctx context.Context) error {
	if err := os.RemoveAll(w.dir); err != nil {
		return err
	}
	options := metav1.NewDeleteOptions(0)
	options.Preconditions = metav1.NewUIDPreconditions(string(w.pod.UID))
	return w.Client.CoreV1().Pods(w.pod.Namespace).Delete(ctx, w.pod.Name, *options)
}

func (w *podWorker) logError(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil && !apierrors.IsNotFound(err) {
		log.Printf("pod %s/%s: %v", w.pod.Namespace, w.pod.Name, err)
	}
}

// sleep reports whether the whole duration passed before ctx ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
