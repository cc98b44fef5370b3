package kube

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
)

const (
	// mostAtOnce bounds the clusters that are worked on at one time.
	mostAtOnce = 8
	// turn is how long a cluster that has yet to answer keeps another from starting.
	turn = 500 * time.Millisecond
	// longestStay is how long a cluster that has answered may keep another from its place.
	longestStay = 5 * time.Second
	// One of several clusters has this long for its first answer, and for each request, unless --request-timeout is given.
	firstAnswerLimit, requestLimit = 10 * time.Second, time.Minute
)

// A Crowd lets commands work on many clusters at once, so that those that are down hold up no others.
type Crowd struct{ places chan struct{} }

// NewCrowd returns an empty Crowd.
func NewCrowd() Crowd { return Crowd{places: make(chan struct{}, mostAtOnce)} }

// Visit connects to a cluster, and runs work once it has answered and there is room.
func (c Crowd) Visit(ctx context.Context, flags *Flags, work func(*Cluster) error) error {
	leave := c.enter()
	impatience := time.AfterFunc(turn, leave)
	cluster, err := flags.reach(ctx)
	if !impatience.Stop() && err == nil {
		leave = c.enter()
	}
	defer leave()
	if err != nil {
		return err
	}
	// A server may also answer at first, and stall later.
	defer time.AfterFunc(longestStay, leave).Stop()
	return work(cluster)
}

func (c Crowd) enter() (leave func()) {
	c.places <- struct{}{}
	return sync.OnceFunc(func() { <-c.places })
}

// reach connects, and waits for a sign of life.
func (f *Flags) reach(ctx context.Context) (*Cluster, error) {
	given, err := clientcmd.ParseTimeout(*f.Timeout)
	if err != nil {
		return nil, err
	}
	limit := cmp.Or(given, firstAnswerLimit)
	cluster, err := f.connect(func(config *rest.Config) {
		config.Timeout = cmp.Or(given, requestLimit)
		if config.ExecProvider != nil {
			config.ExecProvider.StdinUnavailable = true
			config.ExecProvider.StdinUnavailableMessage = "several clusters are asked at once; log in with --context first"
		}
	})
	if err != nil {
		return nil, err
	}
	silence := advice.Errorf("%s did not answer within %s", cluster.Config.Host, limit).Try("Allow more time with --request-timeout.")
	ctx, cancel := context.WithTimeoutCause(ctx, limit, silence)
	defer cancel()
	_, err = cluster.ServerVersion(ctx)
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, context.DeadlineExceeded):
		return nil, silence
	case errors.As(err, new(*apierrors.StatusError)):
		// A refusal is an answer, and the work will meet one that says more.
		return cluster, nil
	case err != nil:
		return nil, cluster.Unreachable(err)
	default:
		return cluster, nil
	}
}
