package main

import (
	"errors"
	"fmt"
	"slices"
)

var (
	controlPlaneRole = "node-role.kubernetes.io/control-plane"
	etcdRole         = "node-role.kubernetes.io/etcd"
	nameAnnotation   = "etcd." + product + ".cattle.io/node-name"
	ipAnnotation     = "etcd." + product + ".cattle.io/node-address"
	removeAnnotation = "etcd." + product + ".cattle.io/remove"
	goneAnnotation   = "etcd." + product + ".cattle.io/removed-node-name"
	nodeFinalizer    = "wrangler.cattle.io/node"
)

// syncNodes runs on every server at once, so each step bears repeating.
func (s *Server) syncNodes(nodes []Node) (err error) {
	for _, node := range nodes {
		switch held := slices.Contains(node.Metadata.Finalizers, nodeFinalizer); {
		case isRKE2 && s.isLeaving(node):
			// Its own API is about to go, and the controller's lease may be with another server.
		case node.Metadata.DeletionTimestamp != "" && held:
			err = errors.Join(err, s.release(node))
		case node.Metadata.DeletionTimestamp != "":
		case !held:
			err = errors.Join(err, s.patch(node, object{"finalizers": []string{nodeFinalizer}}))
		default:
			err = errors.Join(err, s.markOwnNode(node), s.honourRemoval(node))
		}
	}
	return err
}

func (s *Server) patch(node Node, metadata object) error {
	if err := s.api.call("PATCH", node.url(), object{"metadata": metadata}, nil); !hasStatus(err, 404) {
		return err
	}
	return nil
}

func (s *Server) release(node Node) error {
	if annotations := node.Metadata.Annotations; node.Metadata.Labels[etcdRole] != "" && annotations[goneAnnotation] == "" {
		name, named := annotations[nameAnnotation]
		if !named {
			return fmt.Errorf("node name annotation for node %s not found", node.Metadata.Name)
		}
		if err := s.removeMember(name, annotations[ipAnnotation]); err != nil {
			return err
		}
	}
	if err := s.forgetNodePassword(node.Metadata.Name); err != nil {
		return err
	}
	return s.patch(node, object{"$deleteFromPrimitiveList/finalizers": []string{nodeFinalizer}})
}

func (s *Server) markOwnNode(node Node) error {
	labels, annotations := node.Metadata.Labels, node.Metadata.Annotations
	switch {
	case node.Metadata.Name != s.name:
		return nil
	case labels[controlPlaneRole] != "true":
		return s.patch(node, object{"labels": object{controlPlaneRole: "true"}})
	case !s.embedded:
		return nil
	case labels[etcdRole] != "true" || annotations[nameAnnotation] != s.memberName:
		return s.patch(node, object{
			"labels":      object{etcdRole: "true"},
			"annotations": object{nameAnnotation: s.memberName, ipAnnotation: s.ip},
		})
	case node.condition("EtcdIsVoter").Status != "True":
		// Sooner than the leader's next round.
		return s.reportMember(node)
	}
	return nil
}

func (s *Server) honourRemoval(node Node) error {
	annotations := node.Metadata.Annotations
	name, named := annotations[nameAnnotation]
	gone, removed := annotations[goneAnnotation]
	switch {
	case node.Metadata.Labels[etcdRole] == "" || annotations[removeAnnotation] != "true":
		return nil
	case !named:
		return fmt.Errorf("node name annotation for node %s not found", node.Metadata.Name)
	case removed && gone == name:
		return nil
	case removed:
		// The node has joined again as a new member, to which the request does not apply.
		return s.patch(node, object{"annotations": object{removeAnnotation: nil, goneAnnotation: nil}})
	}
	if err := s.removeMember(name, annotations[ipAnnotation]); err != nil {
		return err
	}
	return s.patch(node, object{"annotations": object{goneAnnotation: name, removeAnnotation: nil, nameAnnotation: nil, ipAnnotation: nil}})
}
