package node

import (
	"context"
	"net"
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// serveDNS resolves NAME.NAMESPACE.svc, with or without the cluster's domain.
func (n *node) serveDNS(ctx context.Context) error {
	conn, err := net.ListenPacket("udp", hostPort(n.IP, 53))
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	go func() {
		buffer := make([]byte, 1500)
		for {
			size, client, err := conn.ReadFrom(buffer)
			if err != nil {
				return
			}
			var query dnsmessage.Message
			if query.Unpack(buffer[:size]) != nil || len(query.Questions) != 1 {
				continue
			}
			if reply, err := n.answer(ctx, query).Pack(); err == nil {
				_, _ = conn.WriteTo(reply, client) // The client asks again.
			}
		}
	}()
	return nil
}

func (n *node) answer(ctx context.Context, query dnsmessage.Message) *dnsmessage.Message {
	reply := &dnsmessage.Message{
		Header:    dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true, RecursionAvailable: true},
		Questions: query.Questions,
	}
	question := query.Questions[0]
	ip, found := n.serviceIP(ctx, question.Name.String())
	switch {
	case !found:
		reply.RCode = dnsmessage.RCodeNameError
	case question.Type == dnsmessage.TypeA:
		reply.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
			Body:   &dnsmessage.AResource{A: ip.As4()},
		}}
	}
	return reply
}

func (n *node) serviceIP(ctx context.Context, host string) (netip.Addr, bool) {
	parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(host, "."), ".cluster.local"), ".")
	if len(parts) != 3 || parts[2] != "svc" {
		return netip.Addr{}, false
	}
	// A cache could lag behind OLM, which looks up a Service as it creates it.
	service, err := n.Client.CoreV1().Services(parts[1]).Get(ctx, parts[0], metav1.GetOptions{})
	if err != nil {
		return netip.Addr{}, false
	}
	ip, err := netip.ParseAddr(service.Spec.ClusterIP)
	return ip, err == nil
}
