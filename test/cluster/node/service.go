package node

import (
	"context"
	"fmt"
	"log"
	"net"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-operator/kubectl-operator/test/internal/relay"
)

// endpointGrace lets a connection wait for a pod that is about to be ready,
// which spares every new catalog the back-off of OLM's gRPC clients.
const endpointGrace = 4 * time.Second

// proxyServices relays each Service's ports to one of its ready pods.
func (n *node) proxyServices(ctx context.Context) {
	listeners := map[types.UID][]net.Listener{}
	closeAll := func(service *corev1.Service) {
		for _, listener := range listeners[service.UID] {
			listener.Close()
		}
		delete(listeners, service.UID)
	}
	watch(ctx, n, "services", &corev1.Service{}, func(service *corev1.Service) {
		closeAll(service)
		if len(service.Spec.Selector) == 0 || net.ParseIP(service.Spec.ClusterIP) == nil {
			return
		}
		for _, port := range service.Spec.Ports {
			listener, err := relay.Start("tcp", hostPort(service.Spec.ClusterIP, port.Port), func() (net.Conn, error) {
				return n.dialService(ctx, service, port.TargetPort)
			})
			if err != nil {
				log.Printf("service %s/%s: %v", service.Namespace, service.Name, err)
				continue
			}
			listeners[service.UID] = append(listeners[service.UID], listener)
		}
	}, closeAll)
}

func (n *node) dialService(ctx context.Context, service *corev1.Service, target intstr.IntOrString) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, endpointGrace)
	defer cancel()
	selector := labels.SelectorFromSet(service.Spec.Selector)
	for {
		for _, item := range n.pods.List() {
			pod := item.(*corev1.Pod)
			if pod.Namespace == service.Namespace && selector.Matches(labels.Set(pod.Labels)) && isReady(pod) {
				return net.Dial("tcp", hostPort(pod.Status.PodIP, portNumber(pod, target)))
			}
		}
		if !sleep(ctx, 100*time.Millisecond) {
			return nil, fmt.Errorf("service %s/%s has no ready pod", service.Namespace, service.Name)
		}
	}
}

func isReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func portNumber(pod *corev1.Pod, target intstr.IntOrString) int32 {
	for _, container := range pod.Spec.Containers {
		for _, port := range container.Ports {
			if target.Type == intstr.String && port.Name == target.StrVal {
				return port.ContainerPort
			}
		}
	}
	return target.IntVal
}
